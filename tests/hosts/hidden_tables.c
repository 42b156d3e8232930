/* Makes its own unwind tables unreadable after they have been used, and runs code that is new.
 * expect: before=150 after=150 */
#include "host.h"
#include <link.h>
#include <sys/mman.h>
BURNER(before)
BURNER(after)
extern char etext;
static int hide_tables(struct dl_phdr_info *program, size_t size, void *protection)
{
    (void)size;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        size_t page = (program->dlpi_addr + segment->p_vaddr) & -(size_t)getpagesize();
        if (segment->p_type == PT_GNU_EH_FRAME && page > (size_t)&etext)
            mprotect((void *)page, 1, *(int *)protection);
    }
    return 1;
}
/* The page may hold constants too, so nothing between the two calls uses any. */
__attribute__((noipa)) static void spin(long turns)
{
    for (volatile long i = 0; i < turns; i++)
        ;
}
int main(void)
{
    before(150);
    dl_iterate_phdr(hide_tables, &(int){PROT_NONE});
    spin(50000000);
    dl_iterate_phdr(hide_tables, &(int){PROT_READ});
    after(150);
}
