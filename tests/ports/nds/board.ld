SECTIONS {
    . = 0x02000000;
    .text : { KEEP(*(.start)) *(.text* .glue*) }
    .rodata : { *(.rodata*) *(.ARM.exidx*) }
    .data : ALIGN(4) { *(.data*) *(.bss* COMMON) }
}
