/* Writes users' text into GitHub's Markdown, where it must stay text. */
#ifndef GMONPROF_MARKDOWN_H
#define GMONPROF_MARKDOWN_H

#include <stdbool.h>
#include <stdio.h>

/* As a code span, in which nothing becomes a link, a mention or an emoji. */
void markdown_put_code(FILE *out, const char *text, bool is_in_table);

#endif
