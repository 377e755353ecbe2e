#include "mayo_core.h"
#include "mayo_core_registers.h"

/* Define these two to reach the registers in another way. */
#ifndef MAYO_CORE_READ
#define MAYO_CORE_READ(address) (*(volatile uint32_t *)(address))
#define MAYO_CORE_WRITE(address, value) (*(volatile uint32_t *)(address) = (value))
#endif

#define RESPONSE_HEADER_BYTES 8u
#define FIELD_ALIGNMENT 8u
#define WORDS_PER_WAIT 1024u /* of a fetch: the device's patience starts anew for so many */
#define SLOT_BITS 4u
/* The second byte of a request with a key slot. A slot too high for its bits gives no byte. */
#define SLOT_OF_SET(slot, set) ((slot) >> SLOT_BITS ? UINT32_MAX : (slot) | (set) << SLOT_BITS)

/* Return the little-endian word at an address that is a multiple of 4. */
static uint32_t aligned_word(const uint8_t *bytes)
{
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    typedef uint32_t __attribute__((may_alias)) any_word;
    return *(const any_word *)(const void *)bytes;
#else
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
#endif
}

/* Return STATUS once it shows one of the events, or 0 if it never does. */
static uint32_t await(const mayo_core_device *device, uint32_t events)
{
    for (uint32_t polls = 0; !device->patience || polls < device->patience; polls++) {
        uint32_t status = MAYO_CORE_READ(device->base + MAYO_CORE_STATUS);
        if (status & events)
            return status;
        if (device->wait) {
            MAYO_CORE_WRITE(device->base + MAYO_CORE_INTERRUPTS, events);
            device->wait();
            MAYO_CORE_WRITE(device->base + MAYO_CORE_INTERRUPTS, 0);
        }
    }
    return 0;
}

/* Wait until a word can be written. Return 0 if the request has failed. */
static int has_room(mayo_core_request *request)
{
    if (!request->failure && !request->room) {
        uint32_t status = await(request->device, MAYO_CORE_STATUS_WRITABLE);
        request->room = (status & MAYO_CORE_STATUS_ROOM) >> MAYO_CORE_STATUS_ROOM_SHIFT;
        if (!request->room)
            request->failure = MAYO_CORE_TIMED_OUT;
    }
    return !request->failure;
}

static void put_word(mayo_core_request *request, uintptr_t offset, uint32_t word)
{
    if (has_room(request)) {
        MAYO_CORE_WRITE(request->device->base + offset, word);
        request->room--;
    }
}

static void put_byte(mayo_core_request *request, uint8_t byte)
{
    request->partial |= (uint32_t)byte << 8 * request->held;
    if (++request->held == 4) {
        put_word(request, MAYO_CORE_REQUEST, request->partial);
        request->partial = request->held = 0;
    }
}

/* Put the aligned words up to `end`, for which there is room, behind the bytes that are held. */
static void put_burst(mayo_core_request *request, const uint8_t *bytes, const uint8_t *end)
{
    const uintptr_t target = request->device->base + MAYO_CORE_REQUEST;
    const uint32_t shift = 8 * request->held;
    uint32_t partial = request->partial;
    if (shift == 0)
        for (; bytes != end; bytes += 4)
            MAYO_CORE_WRITE(target, aligned_word(bytes));
    else
        for (; bytes != end; bytes += 4) {
            uint32_t word = aligned_word(bytes);
            MAYO_CORE_WRITE(target, partial | word << shift);
            partial = word >> (32 - shift);
        }
    request->partial = partial;
}

int mayo_core_update(mayo_core_request *request, const uint8_t *bytes, size_t length)
{
    for (; length && (uintptr_t)bytes % 4; length--)
        put_byte(request, *bytes++);
    while (length >= 4 && has_room(request)) {
        size_t words = length / 4 < request->room ? length / 4 : request->room;
        put_burst(request, bytes, bytes + 4 * words);
        request->room -= (uint32_t)words;
        bytes += 4 * words;
        length -= 4 * words;
    }
    for (; length && !request->failure; length--)
        put_byte(request, *bytes++);
    return request->failure;
}

static void put_field(mayo_core_request *request, const uint8_t *bytes, size_t length)
{
    mayo_core_update(request, bytes, length);
    for (; length % FIELD_ALIGNMENT; length++)
        put_byte(request, 0);
}

/* Send a request's header. `index` is its second byte, which names the set and any key slot. */
static void begin(mayo_core_request *request, const mayo_core_device *device, uint32_t command,
                  uint32_t index, size_t message_bytes)
{
    request->device = device;
    request->failure = 0;
    request->room = request->partial = request->held = 0;
    /* A response that an abandoned request left behind must not pass for this one's. */
    const uint32_t unclean = MAYO_CORE_STATUS_PENDING | MAYO_CORE_STATUS_ERROR;
    if (MAYO_CORE_READ(device->base + MAYO_CORE_ID) != MAYO_CORE_EXPECTED_ID)
        request->failure = MAYO_CORE_WRONG_DEVICE;
    else if (MAYO_CORE_READ(device->base + MAYO_CORE_STATUS) & unclean)
        request->failure = MAYO_CORE_BUS_ERROR;
    else if (index > UINT8_MAX)
        request->failure = MAYO_CORE_BAD_COMMAND; /* as the core answers a slot that it lacks */
    put_word(request, MAYO_CORE_REQUEST, command | index << 8 | (uint32_t)message_bytes << 16);
    put_word(request, MAYO_CORE_REQUEST, (uint32_t)(message_bytes >> 16));
}

/* Read a whole response. Return its two words of `header`, and its length, or 0 on a time-out. */
static size_t receive(const mayo_core_device *device, uint32_t header[2], uint8_t *output,
                      size_t output_bytes)
{
    size_t received = 0;
    uint32_t status;
    do {
        if (!(status = await(device, MAYO_CORE_STATUS_READABLE)))
            return 0;
        uint32_t word = MAYO_CORE_READ(device->base + MAYO_CORE_RESPONSE);
        uint32_t bytes = (status & MAYO_CORE_STATUS_BYTES) >> MAYO_CORE_STATUS_BYTES_SHIFT;
        if (received < RESPONSE_HEADER_BYTES)
            header[received / 4] = word;
        for (; bytes; bytes--, received++, word >>= 8) {
            size_t place = received - RESPONSE_HEADER_BYTES;
            if (received >= RESPONSE_HEADER_BYTES && place < output_bytes)
                output[place] = (uint8_t)word;
        }
    } while (!(status & MAYO_CORE_STATUS_LAST));
    return received;
}

/* End a request that was begun with this command, and return its outcome. `seal` is the second
 * word of its success. */
static int finish(mayo_core_request *request, uint32_t command, uint32_t seal, uint8_t *output,
                  size_t output_bytes)
{
    const mayo_core_device *device = request->device;
    const uint32_t tail = request->partial | request->held << MAYO_CORE_TAIL_BYTES_SHIFT;
    put_word(request, MAYO_CORE_TAIL, tail);
    if (request->failure)
        return request->failure;
    request->failure = MAYO_CORE_BUS_ERROR; /* for any later call without an init */

    uint32_t header[2] = {UINT32_MAX, ~seal}; /* no success, until both are read */
    size_t received = receive(device, header, output, output_bytes);
    if (!received)
        return MAYO_CORE_TIMED_OUT;
    int outcome = (int)(header[0] & 0xFF);
    if ((header[0] >> 8 & 0xFF) != command
        || MAYO_CORE_READ(device->base + MAYO_CORE_STATUS) & MAYO_CORE_STATUS_ERROR)
        return MAYO_CORE_BUS_ERROR;
    const size_t due = RESPONSE_HEADER_BYTES + (outcome ? 0 : output_bytes);
    if (received != due) /* a protected core ends a response early when it detects a fault */
        return MAYO_CORE_PROTECTED && received < due ? MAYO_CORE_FAULT_DETECTED
                                                     : MAYO_CORE_BUS_ERROR;
    /* Success takes both the status and the seal, which came in separate reads. */
    const int unsealed = (outcome == MAYO_CORE_OK) & (header[1] != seal);
    return outcome | unsealed * MAYO_CORE_FAULT_DETECTED;
}

/* Have the master fetch so many words, and wait for it. Return 0 or a negative code. */
static int fetch_words(const mayo_core_device *device, uint32_t address, uint32_t words)
{
    MAYO_CORE_WRITE(device->base + MAYO_CORE_ADDRESS, address);
    MAYO_CORE_WRITE(device->base + MAYO_CORE_FETCH, words);
    uint32_t status = 0, header[2];
    for (uint32_t waits = 0; !status && waits <= words / WORDS_PER_WAIT; waits++)
        status = await(device, MAYO_CORE_STATUS_WRITABLE | MAYO_CORE_STATUS_READABLE);
    if (status & MAYO_CORE_STATUS_WRITABLE)
        return 0;
    /* The wrapper has ended the request. Taking the core's refusal frees it for the next. */
    if (!status || !receive(device, header, NULL, 0))
        return MAYO_CORE_TIMED_OUT;
    return status & MAYO_CORE_STATUS_OVERRUN ? MAYO_CORE_FETCH_OVERRUN : MAYO_CORE_FETCH_ERROR;
}

int mayo_core_fetch(mayo_core_request *request, const uint8_t *bytes, size_t length,
                    uint32_t address)
{
    if (request->failure)
        return request->failure;
    if (!(MAYO_CORE_READ(request->device->base + MAYO_CORE_STATUS) & MAYO_CORE_STATUS_MASTER))
        return request->failure = MAYO_CORE_WRONG_DEVICE;
    /* The master adds whole words, so first fill the one that is begun. */
    for (; length && request->held; length--, address++)
        put_byte(request, *bytes++);
    while (length >= 4 && has_room(request)) {
        uint32_t words = MAYO_CORE_FETCH_WORDS;
        if (length / 4 < words)
            words = (uint32_t)(length / 4);
        request->failure = fetch_words(request->device, address, words);
        request->room = 0;
        address += 4 * words;
        bytes += 4 * words;
        length -= 4 * words;
    }
    return request->failure ? request->failure : mayo_core_update(request, bytes, length);
}

int mayo_core_reset(const mayo_core_device *device)
{
    if (MAYO_CORE_READ(device->base + MAYO_CORE_ID) != MAYO_CORE_EXPECTED_ID)
        return MAYO_CORE_WRONG_DEVICE;
    MAYO_CORE_WRITE(device->base + MAYO_CORE_INTERRUPTS, 0);
    MAYO_CORE_WRITE(device->base + MAYO_CORE_CONTROL,
                    MAYO_CORE_CONTROL_RESET | MAYO_CORE_CONTROL_CLEAR);
    /* With a locked slot the core is not reset, and may first have to finish a request. */
    return await(device, MAYO_CORE_STATUS_WRITABLE) ? MAYO_CORE_OK : MAYO_CORE_TIMED_OUT;
}

@definitions@
