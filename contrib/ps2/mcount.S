/* For the n32 ABI. -pg calls this after a function's prologue, with the function's own return address
 * in $1, which must be back in $31 afterwards. $2 may hold a nested function's static chain. */
    .set noreorder
    .set noat
    .section .text._mcount, "ax", @progbits

/* Makes the linker take the start-up and exit hooks too, in place of the SDK's weak ones. */
    .global gprof_start

.macro each_kept integer, real
    .set offset, 0
.irp number, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 31
    \integer $\number, offset($sp)
    .set offset, offset + 8
.endr
#ifdef __mips_hard_float
.irp number, 12, 13, 14, 15, 16, 17, 18, 19
    \real $f\number, offset($sp)
    .set offset, offset + 8
.endr
#endif
.endm

#ifdef __mips_single_float
#define STORE_REAL swc1
#define LOAD_REAL lwc1
#else
#define STORE_REAL sdc1
#define LOAD_REAL ldc1
#endif
#define FRAME_SIZE 160

    .global _mcount
    .type _mcount, @function
    .ent _mcount
_mcount:
    addiu $sp, $sp, -FRAME_SIZE
    each_kept sd, STORE_REAL
    move $5, $31
    jal gmon_count_call
    move $4, $1
    each_kept ld, LOAD_REAL
    addiu $sp, $sp, FRAME_SIZE
    jr $31
    move $31, $1
    .end _mcount
    .size _mcount, . - _mcount
