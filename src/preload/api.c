/* The functions of gmonprof.h. */
#include "interpose.h"
#include "storage.h"

#include "gmonprof.h"

EXPORT void gmon_pause(void)
{
    storage_set_paused(true);
}

EXPORT void gmon_resume(void)
{
    storage_set_paused(false);
}
