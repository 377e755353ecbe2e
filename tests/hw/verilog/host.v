// Sends the beats of beats.hex to `core`, and prints the beats of RESPONSES packets.
// The source is awake before the reset ends, and it drives x whenever it offers nothing.
module host;
  parameter BEATS = 1, RESPONSES = 1, LIMIT = 1;
  parameter UNDRIVEN = 0;  // cycles before the first reset, in which every input is x
  parameter INTERRUPT = -1;  // a second reset, and all over again, once so many beats have come

  reg [72:0] beats[0:BEATS-1];
  initial $readmemh("beats.hex", beats);

  reg clk = 0, interrupted = 0;
  always #5 clk = !clk;

  integer cycle = 0, sent = 0, received = 0, answered = 0;
  wire driven = cycle >= UNDRIVEN;
  wire interrupting = received == INTERRUPT && !interrupted;
  wire rst = driven ? cycle == UNDRIVEN || interrupting : 1'bx;
  wire offering = driven ? sent < BEATS : 1'bx;
  wire [72:0] beat = offering ? beats[sent] : 73'bx;

  wire ready, valid, last;
  wire [63:0] data;
  wire [7:0] keep;
  core dut (
      .clk(clk), .rst(rst),
      .s_axis_tdata(beat[63:0]), .s_axis_tkeep(beat[71:64]), .s_axis_tlast(beat[72]),
      .s_axis_tvalid(offering), .s_axis_tready(ready),
      .m_axis_tdata(data), .m_axis_tkeep(keep), .m_axis_tlast(last),
      .m_axis_tvalid(valid), .m_axis_tready(driven ? 1'b1 : 1'bx)
  );

  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (driven && rst) begin
      if (ready !== 0 || valid !== 0) $display("active in reset");
      if (interrupting) $display("reset");
      {sent, answered} <= 0;
      interrupted <= interrupting;
    end else if (driven) begin
      if (^{ready, valid} === 1'bx) $display("undefined handshake");
      if (offering && ready) sent <= sent + 1;
      if (valid) begin
        $display("%h %h %b", data, keep, last);
        received <= received + 1;
        answered <= answered + last;
      end
    end
    if (answered == RESPONSES || cycle == LIMIT) $finish;
  end
endmodule
