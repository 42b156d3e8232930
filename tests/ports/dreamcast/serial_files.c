/* Each opening of a file is a line "file wb PATH HEX", or "ab" to append, for the test to carry
 * out. The port is slow, so a "z" stands for 64 zero bytes. */
#include "r2d.h"

enum { ZEROS = 64 };

bool board_has_files;

static bool open_file(const char *path, bool append)
{
    if (board_has_files) {
        board_print(append ? "file ab " : "file wb ");
        board_print(path);
        board_print(" ");
    }
    return board_has_files;
}

static bool write_file(const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    const uint8_t *byte = bytes;

    for (const uint8_t *end = byte + size; byte < end;) {
        int zeros = 0;
        while (zeros < ZEROS && byte + zeros < end && !byte[zeros])
            zeros++;
        if (zeros == ZEROS) {
            board_print("z");
            byte += ZEROS;
        } else {
            board_print((const char[]){digits[*byte >> 4], digits[*byte & 0xf], '\0'});
            byte++;
        }
    }
    return true;
}

static bool close_file(void)
{
    board_print("\n");
    return true;
}

const struct gmon_files board_files = {open_file, write_file, close_file, false};
