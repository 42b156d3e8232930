enum { PATHS = 7 };

typedef void chain_link(int frames, int path, void (*innermost)(void));

chain_link chain_first, chain_second, chain_third;
