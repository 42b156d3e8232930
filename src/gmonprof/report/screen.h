/* Prints text on a terminal, or on what stands in for one. */
#ifndef GMONPROF_SCREEN_H
#define GMONPROF_SCREEN_H

#include "model/summary.h"

#include <stdio.h>

enum { SCREEN_NARROWEST_TEXT = 8, SCREEN_WIDEST_IN_A_PIPE = 72 };

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_RED, STYLE_GREEN, STYLE_YELLOW };

struct screen {
    FILE *out;
    guint width; /* 0 for no limit */
    guint height;
    guint indentation; /* of folded lines */
    bool has_colour;
    bool is_markdown;
    struct short_names *names; /* null if they are printed whole */
};

/* Width and colour are for terminals only. NO_COLOR and COLUMNS are obeyed. */
struct screen screen_of_stdout(void);

/* For a sentence: with no arguments. To g_free. */
char *screen_outline(const struct screen *screen, const struct function *function);

/* Folds the line at spaces if it is too wide. */
void screen_line(const struct screen *screen, enum style style, const char *text);

/* The sentences that head a report, and an empty line. */
void screen_summary(const struct screen *screen, const struct summary *summary);

/* The end of the longest start of `text` that fits. `*width` becomes its width. */
const char *screen_fit(const char *text, guint *width);
guint screen_width_of(const char *text);

void screen_put(const struct screen *screen, enum style style, const char *text, const char *end);

#endif
