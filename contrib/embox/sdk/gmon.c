#include "gmon_embox.h"

int main(int argc, char **argv)
{
    return gmon_embox_command(argc, argv);
}
