/* Writes a recording as checksummed lines of text. */
#include "conventions.h"
#include "output.h"

#define CRC_POLYNOMIAL 0xedb88320U

enum { FIELD_SIZE = sizeof " +12345678" - 1, MARK_SIZE = sizeof GMON_TEXT_MARK - 1 };

/* `sign` is 0 for none. */
static void put_field(struct gmon_text *text, char sign, uint32_t value)
{
    unsigned shift = 28;

    text->line[text->length++] = ' ';
    if (sign)
        text->line[text->length++] = sign;
    while (shift && !(value >> shift))
        shift -= 4;
    for (shift += 4; shift;) {
        shift -= 4;
        uint32_t digit = value >> shift & 0xf;
        text->line[text->length++] = (char)(digit + (digit < 10 ? '0' : 'a' - 10));
    }
}

static void end_line(struct gmon_text *text)
{
    uint32_t crc = UINT32_MAX;

    for (uint32_t i = 0; i < text->length; i++) {
        crc ^= (uint8_t)text->line[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
    }
    put_field(text, '*', ~crc);
    gmon_copy(text->line + text->length, ";\n", sizeof ";\n");
    gmon_profiler.settings.console(text->line);
    text->length = 0;
}

static void put_words(struct gmon_text *text, char sign, uint32_t value)
{
    if (text->length + 2 * FIELD_SIZE + sizeof ";\n" > sizeof text->line)
        end_line(text);
    if (!text->length) {
        gmon_copy(text->line, GMON_TEXT_MARK, MARK_SIZE);
        text->length = MARK_SIZE;
        put_field(text, 0, text->offset);
    }
    put_field(text, sign, value);
    text->offset += sign ? value : 1;
}

static void put_zeros(struct gmon_text *text)
{
    if (text->zeros)
        put_words(text, '+', text->zeros);
    text->zeros = 0;
}

void gmon_text_begin(struct gmon_text *text)
{
    text->offset = text->zeros = text->length = 0;
}

bool gmon_text_write(void *context, const void *bytes, size_t size)
{
    struct gmon_text *text = context;

    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        gmon_copy(&word, (const uint8_t *)bytes + at, sizeof word);
        if (word) {
            put_zeros(text);
            put_words(text, 0, word);
        } else {
            text->zeros++;
        }
    }
    return true;
}

void gmon_text_end(struct gmon_text *text)
{
    put_zeros(text);
    end_line(text);
}
