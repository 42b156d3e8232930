/* The whole terminal, through curses. */
#ifndef GMONPROF_TERMINAL_H
#define GMONPROF_TERMINAL_H

#include "report/screen.h"

/* Any other key is its character. */
enum key {
    KEY_IS_NONE = 0,
    KEY_IS_ENTER = '\n',
    KEY_IS_ESCAPE = 033,
    KEY_IS_ERASE = 0x110000,
    KEY_IS_UP,
    KEY_IS_DOWN,
    KEY_IS_LEFT,
    KEY_IS_RIGHT,
    KEY_IS_PAGE_UP,
    KEY_IS_PAGE_DOWN,
    KEY_IS_HOME,
    KEY_IS_END,
    KEY_IS_RESIZE,
    KEY_IS_GONE, /* a signal has come, or the terminal has closed; it comes from then on */
};

enum { NO_HIGHLIGHT = -1, WAIT_FOR_EVER = -1 };

bool terminal_open(GError **error);
void terminal_close(void);

/* A screen of the terminal's size that prints to memory. Each is to terminal_take_text. */
struct screen terminal_new_screen(void);
char *terminal_take_text(const struct screen *screen);

/* Draws a screen's text with one line highlighted, and `footer` on the last row. */
void terminal_draw(const char *text, int highlight, const char *footer);

/* After something else may have written to it. */
void terminal_forget_contents(void);

gunichar terminal_read_key(int milliseconds);

/* Moves a cursor among `count` rows if it is a key for that, and says whether it was. */
bool terminal_move_cursor(gunichar key, guint *cursor, guint count, guint page);

#endif
