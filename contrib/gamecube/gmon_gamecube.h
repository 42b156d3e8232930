/* The GameCube port. With libogc, gmon_setup needs nothing but a buffer: the profile goes to a file
 * if one can be opened, and else through SYS_Report. A build without it needs a `console`. */
#ifndef GMON_GAMECUBE_H
#define GMON_GAMECUBE_H

#include "gmonport.h"

#endif
