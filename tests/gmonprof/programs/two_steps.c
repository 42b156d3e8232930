/* Usage: two_steps PARSE_MS RENDER_MS [STATUS] */
#include "host.h"

BURNER(parse)
BURNER(render)

int main(int count, char **words)
{
    parse(strtod(words[1], NULL));
    render(strtod(words[2], NULL));
    return count > 3 ? (int)strtol(words[3], NULL, 10) : 0;
}
