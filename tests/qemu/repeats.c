/* QEMU runs each repetition of this instruction as a block. */
int main(void)
{
    static char bytes[200];

    for (volatile int i = 0; i < 100; i++) {
        char *at = bytes;
        unsigned long count = sizeof bytes;
        __asm__ volatile("rep stosb" : "+D"(at), "+c"(count) : "a"(0) : "memory");
    }
    return 0;
}
