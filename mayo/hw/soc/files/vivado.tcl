# UNTRIED: Vivado has never run this script. It places and routes a wrapper out of context.
#   vivado -mode batch -source vivado.tcl [-tclargs PART TOP]
# The default part is the largest Artix-7, with 134,600 LUTs. Name your own for its timing.
set part [expr {$argc > 0 ? [lindex $argv 0] : "xc7a200tsbg484-1"}]
set top [expr {$argc > 1 ? [lindex $argv 1] : "mayo_core_axil"}]
set here [file dirname [file normalize [info script]]]

set sources [glob -directory [file join $here rtl] *.v]
# A protected core's Verilog marks what must stay apart. Its shares and its second copies then get
# no LUT or register in common. Retiming could undo that, so do not turn it on.
set protection {}
foreach source $sources {
    set file [open $source]
    if {[string first "dont_touch" [read $file]] >= 0} {
        set protection {-flatten_hierarchy none -keep_equivalent_registers -no_lc}
    }
    close $file
}

read_verilog $sources
read_xdc -mode out_of_context [list [file join $here constraints.xdc]]
synth_design -top $top -part $part -mode out_of_context -verilog_define SYNTHESIS {*}$protection
opt_design
place_design
phys_opt_design
route_design
report_utilization -hierarchical -file utilization.txt
report_timing_summary -file timing.txt
