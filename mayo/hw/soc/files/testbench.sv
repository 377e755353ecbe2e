// Sends each request of vectors.hex, and compares the response. It ends with PASS, or with $fatal.
// BUS chooses the design: 0 is the bare core, 1 its AXI4-Lite wrapper and 2 its Wishbone wrapper.
// A wrapper with a read master fetches each request from the vectors, and is made to fail at that.
`timescale 1ns / 1ps
module mayo_core_tb;
  parameter integer BUS = 0;
@constants@

  // For each case, the bytes of its request and of its response, and then the words of both.
  reg [31:0] vectors[0:WORDS-1];

  // The testbench drives after the falling edge, and samples just before the rising one.
  reg clk = 0, rst = 1;
  always #5 clk = !clk;
  integer number = 0;
  longint cycles = 0;
  always @(posedge clk) begin
    cycles <= cycles + 1;
    if (cycles > CYCLE_LIMIT) $fatal(1, "FAIL: case %0d hangs", number);
  end

  reg [63:0] tdata = 0;
  reg [7:0] tkeep = 0, address = 0;
  reg [31:0] written = 0;
  reg tlast = 0, tvalid = 0, taking = 0, asking = 0, writing = 0;
  wire [63:0] data;
  wire [7:0] keep;
  wire [31:0] read;
  wire last, valid, tready, asked, answered, refused, irq;

  // The memory for a master: the vectors from address 0, and a bus error after them.
  function [32:0] error_and_word(input [31:0] at);
    error_and_word = at / 4 < WORDS ? {1'b0, vectors[at/4]} : {1'b1, 32'd0};
  endfunction

  generate
    if (BUS == 0) begin : stream
      mayo_core dut (
          .clk(clk), .rst(rst),@side_pins@ .phase(),
          .s_axis_tdata(tdata), .s_axis_tkeep(tkeep), .s_axis_tlast(tlast),
          .s_axis_tvalid(tvalid), .s_axis_tready(tready),
          .m_axis_tdata(data), .m_axis_tkeep(keep), .m_axis_tlast(last),
          .m_axis_tvalid(valid), .m_axis_tready(taking));
    end else if (BUS == 1) begin : axil
      wire awready, arready, bvalid, rvalid;
      wire [1:0] bresp, rresp;
      assign {asked, answered} = writing ? {awready, bvalid} : {arready, rvalid};
      assign refused = (writing ? bresp : rresp) != 0;
`ifdef MAYO_CORE_HAS_MASTER
      wire [31:0] first;
      wire [7:0] length;
      wire asks, takes;
      reg [31:0] at = 0;
      reg [7:0] more = 0;
      reg bursting = 0;
      wire [32:0] found = error_and_word(at);
      always @(posedge clk)
        if (!bursting) {bursting, at, more} <= {asks, first, length};
        else if (takes) {bursting, at, more} <= {more != 0, at + 32'd4, more - 8'd1};
`endif
      mayo_core_axil dut (
`ifdef MAYO_CORE_HAS_MASTER
          .m_axi_araddr(first), .m_axi_arlen(length), .m_axi_arsize(), .m_axi_arburst(),
          .m_axi_arprot(), .m_axi_arvalid(asks), .m_axi_arready(!bursting),
          .m_axi_rdata(found[31:0]), .m_axi_rresp({2{found[32]}}), .m_axi_rlast(more == 0),
          .m_axi_rvalid(bursting), .m_axi_rready(takes),
`endif
          .clk(clk), .rst(rst),@side_pins@ .irq(irq),
          .s_axi_awaddr(address), .s_axi_awvalid(asking & writing), .s_axi_awready(awready),
          .s_axi_wdata(written), .s_axi_wstrb(4'hF), .s_axi_wvalid(asking & writing),
          .s_axi_wready(), .s_axi_bresp(bresp), .s_axi_bvalid(bvalid), .s_axi_bready(1'b1),
          .s_axi_araddr(address), .s_axi_arvalid(asking & !writing), .s_axi_arready(arready),
          .s_axi_rdata(read), .s_axi_rresp(rresp), .s_axi_rvalid(rvalid), .s_axi_rready(1'b1));
    end else begin : wishbone
      wire ack;
      assign {asked, answered} = {2{ack | refused}};
`ifdef MAYO_CORE_HAS_MASTER
      wire [31:0] at;
      wire cyc, stb;
      reg served = 0;
      reg [32:0] found = 0;
      always @(posedge clk) {served, found} <= {cyc && stb && !served, error_and_word(at)};
`endif
      mayo_core_wishbone dut (
`ifdef MAYO_CORE_HAS_MASTER
          .wbm_cyc(cyc), .wbm_stb(stb), .wbm_we(), .wbm_adr(at), .wbm_sel(), .wbm_cti(), .wbm_bte(),
          .wbm_dat_r(found[31:0]), .wbm_ack(served && !found[32]), .wbm_err(served && found[32]),
`endif
          .clk(clk), .rst(rst),@side_pins@ .irq(irq),
          .wb_cyc(asking), .wb_stb(asking), .wb_we(writing), .wb_adr(address), .wb_sel(4'hF),
          .wb_dat_w(written), .wb_dat_r(read), .wb_ack(ack), .wb_err(refused));
    end
  endgenerate

  reg [31:0] got;
  task transfer(input write, input [7:0] offset, input [31:0] word, input must_fail);
    reg accepted, done;
    {asking, writing, address, written} = {1'b1, write, offset, word};
    done = 0;
    while (!done) begin
      #4 {accepted, done, got} = {asked, answered, read};
      if (done && refused !== must_fail) $fatal(1, "FAIL: the access to %h", offset);
      @(negedge clk) if (accepted) asking = 0;
    end
  endtask

  task await(input [31:0] event_bit);
    transfer(0, STATUS, 0, 0);
    if ((got & event_bit) == 0) begin
      transfer(1, INTERRUPTS, event_bit, 0);
      while (!irq) @(negedge clk);
      transfer(1, INTERRUPTS, 0, 0);
      transfer(0, STATUS, 0, 0);
    end
  endtask

  task send(input integer start, input integer length);
    integer i;
    reg accepted;
    if (BUS == 0)
      for (i = 0; i < length; i = i + 8) begin
        tdata = {vectors[start+i/4+1], vectors[start+i/4]};
        tkeep = length - i >= 8 ? 8'hFF : (8'd1 << length - i) - 8'd1;
        {tvalid, tlast, accepted} = {1'b1, length - i <= 8, 1'b0};
        while (!accepted) begin
          #4 accepted = tready;
          @(negedge clk);
        end
        tvalid = 0;
      end
    else
      for (i = 0; i <= length; i = i + 4) begin
        await(STATUS_WRITABLE);
        if ((got & STATUS_MASTER) != 0 && i == HEADER_BYTES) begin
          transfer(1, ADDRESS, 4 * start + i, 0);
          transfer(1, FETCH, (length - i) / 4, 0);
          await(STATUS_WRITABLE);
          i = length - length % 4;
        end
        if (length - i >= 4) transfer(1, REQUEST, vectors[start+i/4], 0);
        else transfer(1, TAIL, {length[7:0] - i[7:0], vectors[start+i/4][23:0]}, 0);
      end
  endtask

  task compare(input integer start, input integer length);
    integer received, i;
    reg [63:0] bytes;
    reg [7:0] kept, due;
    reg ended, unknown;
    {received, ended} = 0;
    while (!ended) begin
      if (BUS == 0) begin
        taking = cycles % 3 != 0;
        #4 {bytes, kept, ended} = valid && taking ? {data, keep, last} : 73'd0;
        @(negedge clk) taking = 0;
      end else begin
        await(STATUS_READABLE);
        kept = (8'd1 << ((got & STATUS_BYTES) >> STATUS_BYTES_SHIFT)) - 8'd1;
        ended = (got & STATUS_LAST) != 0;
        transfer(0, RESPONSE, 0, 0);
        bytes = {32'd0, got};
      end
      for (i = 0; i < 8; i = i + 1)
        if (kept[i]) begin
          due = 8'(vectors[start+received/4] >> 8 * (received % 4));
          // The vectors give neither the restarts in bytes 2 and 3, nor the broken seal of a refusal.
          unknown = received / 2 == 1 || HAS_SEAL != 0 && received >= 4 && vectors[start][7:0] != 0;
          if (!unknown && bytes[8*i+:8] !== due)
            $fatal(1, "FAIL: case %0d, byte %0d is %h, not %h", number, received, bytes[8*i+:8], due);
          received = received + 1;
        end
    end
    if (received != length) $fatal(1, "FAIL: case %0d has %0d bytes, not %0d", number, received, length);
  endtask

  // Begin the request at `start`, and fetch so that the wrapper must end it for this reason.
  task fail_to_fetch(input integer start, input [31:0] from, words, reason);
    transfer(1, REQUEST, vectors[start], 0);
    transfer(1, REQUEST, vectors[start+1], 0);
    transfer(1, ADDRESS, from, 0);
    transfer(1, FETCH, words, 0);
    await(STATUS_READABLE);
    if ((got & (STATUS_FETCH_ERROR | STATUS_OVERRUN)) !== reason)
      $fatal(1, "FAIL: case %0d, STATUS is %h after a bad fetch", number, got);
    transfer(0, RESPONSE, 0, 0);
    if (got[7:0] === 0) $fatal(1, "FAIL: case %0d succeeds after a bad fetch", number);
    await(STATUS_READABLE);
    transfer(0, RESPONSE, 0, 0);
  endtask

`ifdef MAYO_CORE_HAS_SIDE_PORT
  task offer_side_key;
    side_valid = 1;
    while (!side_ready) @(negedge clk);
    if (side_refused !== 0) $fatal(1, "FAIL: case %0d, the side port refuses the key", number);
    @(negedge clk) {side_valid, side_key} = 0;
  endtask
`endif

  // Drive the side ports as the next case needs: seed the masks, pin a key or load a slot. The
  // values are fixed and public. A real design takes its entropy from a true random source.
  task prepare;
    case (number)
@preparations@      default: ;
    endcase
  endtask

  integer place = 0, request_bytes, response_bytes;
  initial begin
    $readmemh("vectors.hex", vectors);
    if (vectors[WORDS-1] !== CASES) $fatal(1, "FAIL: vectors.hex is missing or cut short");
    repeat (2) @(negedge clk);
    rst = 0;
    if (BUS != 0) begin
      transfer(0, ID, 0, 0);
      if (got !== EXPECTED_ID) $fatal(1, "FAIL: the ID is %h", got);
      transfer(0, RESPONSE, 0, 1);
      transfer(1, 8'hFC, 0, 1);
    end
    for (number = 0; number < CASES; number = number + 1) begin
      {request_bytes, response_bytes} = {vectors[place], vectors[place+1]};
      prepare;
`ifdef MAYO_CORE_HAS_MASTER
      if (BUS != 0 && number == 1) begin  // the first case that has fields
        fail_to_fetch(place + 2, 4 * (WORDS - 1), 2, STATUS_FETCH_ERROR);
        fail_to_fetch(place + 2, 0, (request_bytes - HEADER_BYTES) / 4 + 1, STATUS_OVERRUN);
      end
`endif
      send(place + 2, request_bytes);
      place = place + 2 + (request_bytes + 3) / 4;
      compare(place, response_bytes);
      place = place + (response_bytes + 3) / 4;
    end
    $display("PASS: %0d cases in %0d cycles", CASES, cycles);
    $finish;
  end
endmodule
