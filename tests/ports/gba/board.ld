MEMORY {
    rom : ORIGIN = 0x08000000, LENGTH = 1M
    ewram : ORIGIN = 0x02000000, LENGTH = 252K
}
SECTIONS {
    .text : { KEEP(*(.header)) *(.text* .glue* .v4_bx) } > rom
    .rodata : { *(.rodata*) . = ALIGN(4); } > rom
    .ARM.exidx : { *(.ARM.exidx*) } > rom
    .data : ALIGN(4) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > ewram AT > rom
    data_image = LOADADDR(.data);
    OVERLAY 0x03001000 : AT (data_image + SIZEOF(.data)) { .iwram0 { *(.iwram0) } .iwram1 { *(.iwram1) } }
    .bss data_end : { *(.bss* COMMON) } > ewram
}
