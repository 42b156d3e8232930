/* All that C would need intrinsics for. arch.h and channels.h have the prototypes. */

    .set DMA_TAG, 31
    .set STATUS_NOW, 0
    .set STATUS_WHEN_DONE, 2
    /* Where newlib's first-level handler keeps register 0, from the start of its frame. */
    .set SAVED_LINK, 32

    .macro function name
    .text
    .align 3
    .global \name
    .type \name, @function
\name:
    .endm

    .macro end_function name
    .size \name, . - \name
    .endm

function gmon_port_mask
    rdch $3, $SPU_RdMachStat
    andi $3, $3, 1
    bid $lr
end_function gmon_port_mask

function gmon_port_unmask
    binze $3, $lr
    bi $lr
end_function gmon_port_unmask

function gmon_spu_dma
    rdch $7, $MFC_RdTagMask
    wrch $MFC_LSA, $3
    wrch $MFC_EAH, $4
    rotqbyi $4, $4, 4
    wrch $MFC_EAL, $4
    wrch $MFC_Size, $5
    il $8, DMA_TAG
    wrch $MFC_TagID, $8
    dsync
    wrch $MFC_Cmd, $6

    /* The answer to an earlier request must not be taken for the end of this transfer. */
    il $8, STATUS_NOW
    wrch $MFC_WrTagUpdate, $8
1:  rchcnt $8, $MFC_WrTagUpdate
    brz $8, 1b
    rdch $8, $MFC_RdTagStat

    ilhu $8, 1 << (DMA_TAG - 16)
    wrch $MFC_WrTagMask, $8
    il $8, STATUS_WHEN_DONE
    wrch $MFC_WrTagUpdate, $8
    rdch $8, $MFC_RdTagStat
    wrch $MFC_WrTagMask, $7
    bi $lr
end_function gmon_spu_dma

function gmon_spu_has_tag_status
    rchcnt $3, $MFC_RdTagStat
    bi $lr
end_function gmon_spu_has_tag_status

function gmon_spu_interrupted_pc
    rdch $3, $SPU_RdSRR0
    andi $3, $3, -4
    bi $lr
end_function gmon_spu_interrupted_pc

function gmon_spu_image_address
    lqr $3, _EAR_
    bi $lr
end_function gmon_spu_image_address

function gmon_spu_slih
    lqd $4, SAVED_LINK($sp)
    stqr $4, gmon_spu_link
    br spu_clock_slih
end_function gmon_spu_slih

/* A whole quadword, since the SPU stores nothing smaller. */
    .comm gmon_spu_link, 16, 16

/* embedspu knows this name, and has the loader put the image's address here. */
    .section .toe, "a", @nobits
    .align 4
    .type _EAR_, @object
    .size _EAR_, 16
_EAR_:
    .space 16
