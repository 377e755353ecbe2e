/* The driver. It needs no C library, and no memory of its own.
 *
 * Each function returns the core's status, of which only MAYO_CORE_OK means success or a valid
 * signature, or one of the negative codes. A device serves one request at a time.
 *
@protection@
 */
#ifndef MAYO_CORE_H
#define MAYO_CORE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* After any of these, call mayo_core_reset. */
#define MAYO_CORE_WRONG_DEVICE (-1) /* the ID register is not this driver's */
#define MAYO_CORE_TIMED_OUT (-2)
#define MAYO_CORE_BUS_ERROR (-3)    /* an access was refused, or the response is another's */

/* These two end the request, and leave the core ready for the next. */
#define MAYO_CORE_FETCH_ERROR (-4)   /* the memory's bus reported an error */
#define MAYO_CORE_FETCH_OVERRUN (-5) /* the fetch would pass the length that was given to init */

typedef struct {
    uintptr_t base;     /* the address of the registers */
    uint32_t patience;  /* the most polls for one word or 4 KiB of a fetch, or 0 for no limit */
    void (*wait)(void); /* NULL, or what sleeps until irq is high */
} mayo_core_device;

/* A request from its init to its final. The members are the driver's. */
typedef struct {
    const mayo_core_device *device;
    int failure;      /* the first code of a failure, or 0 */
    uint32_t room;    /* the words that can be written without asking */
    uint32_t partial; /* the bytes that do not fill a word yet, */
    uint32_t held;    /* and how many they are */
} mayo_core_request;

/* Check that the core is there, and drop any request. Unless a key slot is locked, that resets the
 * core and empties its slots, and a masked core must be seeded again. */
int mayo_core_reset(const mayo_core_device *device);

/* For a message in pieces, call a function that ends in _init with the length of the whole, then
 * either of the next two for each piece, and then the function that ends in _final. A piece may
 * have any length and alignment. A failure is returned again by each later call, so it is enough
 * to check the last. */
int mayo_core_update(mayo_core_request *request, const uint8_t *bytes, size_t length);

/* The same, but the wrapper's master reads the piece, which it finds at this address of its bus.
 * The CPU reads up to three bytes at each end. Write back any cache that holds the piece first.
 * Without a master, this returns MAYO_CORE_WRONG_DEVICE. */
int mayo_core_fetch(mayo_core_request *request, const uint8_t *bytes, size_t length,
                    uint32_t address);

@declarations@
#ifdef __cplusplus
}
#endif

#endif
