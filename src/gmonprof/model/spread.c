#include "model/spread.h"

#include <math.h>

enum { TRIMMED_PART = 5 };

struct variance {
    double of_mean;
    double of_one_run;
    double freedom;
};

/* Student's t with the tail of three standard errors. Past the table, Cornish and Fisher's series.
 */
static double critical_ratio(double freedom)
{
    static const double ratios[] = {235.8, 19.21, 9.219, 6.620, 5.507, 4.904};
    const guint count = G_N_ELEMENTS(ratios);

    if (freedom >= count)
        return CHANGE_STANDARD_ERRORS + (7.5 + (17.25 + 35 / freedom) / freedom) / freedom;
    guint below = (guint)MAX(freedom, 1);
    return ratios[below - 1] * pow(ratios[below] / ratios[below - 1], MAX(freedom - below, 0));
}

static double amount_at(const double *amounts, guint run)
{
    return amounts ? amounts[run] : 0;
}

static double difference_at(double *const amounts[2], guint pair)
{
    return amount_at(amounts[NEW], pair) - amount_at(amounts[OLD], pair);
}

static double mean_of(const struct spread *spread, int side, const double *amounts)
{
    double mean = 0;

    for (guint i = 0; amounts && i < spread->runs[side].all->len; i++)
        mean += amounts[i] * runs_at(&spread->runs[side], i)->share;
    return mean;
}

static double mean_difference(const struct spread *spread, double *const amounts[2])
{
    return mean_of(spread, NEW, amounts[NEW]) - mean_of(spread, OLD, amounts[OLD]);
}

/* A pair that is left out counts as one at the edge of those kept, as in Yuen's test. The edge is
 * that of the totals, and a function follows it by its slope on them. */
static double paired_noise(const struct spread *spread, double *const amounts[2])
{
    const struct runs *pairs = &spread->runs[OLD];
    double mean = mean_difference(spread, amounts);
    double total_mean = mean_difference(spread, spread->totals);
    double squares = 0, total_squares = 0, products = 0, lowest = 0, highest = 0;
    double kept = pairs->all->len - 2 * spread->trimmed;

    for (guint i = 0; i < pairs->all->len; i++) {
        if (runs_at(pairs, i)->share <= 0)
            continue;
        double own = difference_at(amounts, i) - mean;
        double total = difference_at(spread->totals, i) - total_mean;
        squares += own * own;
        total_squares += total * total;
        products += own * total;
        lowest = MIN(lowest, total);
        highest = MAX(highest, total);
    }
    double slope = total_squares > 0 ? products / total_squares : 0;
    squares += spread->trimmed * slope * slope * (lowest * lowest + highest * highest);
    return critical_ratio(kept - 1) * sqrt(squares / kept / (kept - 1));
}

static struct variance variance_of(const struct runs *runs, const double *amounts)
{
    g_autofree double *means = g_new0(double, runs->jobs);
    struct variance variance = {.freedom = runs->all->len - runs->jobs};

    for (guint i = 0; i < runs->all->len; i++)
        means[runs_at(runs, i)->job] += amount_at(amounts, i) * runs_at(runs, i)->share;
    for (guint i = 0; i < runs->all->len; i++) {
        const struct run *run = runs_at(runs, i);
        double off = amount_at(amounts, i) - means[run->job];
        double part = run->share < 1 ? off * off * run->share / (1 - run->share) : 0;
        variance.of_one_run += part;
        variance.of_mean += part * run->share;
    }
    return variance;
}

/* Welch's test. A side that ran once is taken to vary as the other does. */
static double unpaired_noise(const struct spread *spread, double *const amounts[2])
{
    const struct variance old = variance_of(&spread->runs[OLD], amounts[OLD]);
    const struct variance new = variance_of(&spread->runs[NEW], amounts[NEW]);
    double sum = old.of_mean + new.of_mean;

    if (sum <= 0)
        return 0;
    if (old.freedom <= 0 || new.freedom <= 0)
        return critical_ratio(old.freedom + new.freedom) *
               sqrt(sum + old.of_one_run + new.of_one_run);
    return sqrt(sum) * critical_ratio(sum * sum /
                                      (old.of_mean * old.of_mean / old.freedom +
                                       new.of_mean *new.of_mean / new.freedom));
}

double spread_noise(const struct spread *spread, double *const amounts[2])
{
    return spread->is_paired ? paired_noise(spread, amounts) : unpaired_noise(spread, amounts);
}

static int by_difference(gconstpointer first, gconstpointer second, gpointer totals)
{
    return ORDER(difference_at(totals, *(const guint *)first),
                 difference_at(totals, *(const guint *)second));
}

static void trim(struct spread *spread, guint count)
{
    guint pairs = spread->runs[OLD].all->len;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(guint));

    for (guint i = 0; i < pairs; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, by_difference, spread->totals);
    for (guint i = 0; i < pairs; i++)
        for (int side = OLD; side <= NEW; side++)
            runs_at(&spread->runs[side], g_array_index(order, guint, i))->share =
                i < count || i >= pairs - count ? 0 : 1.0 / (pairs - 2 * count);
    spread->trimmed = count;
}

void spread_pair(struct spread *spread)
{
    const double telling_part_of_noise = 2.0 / 3;

    spread->is_paired = runs_took_turns(&spread->runs[OLD], &spread->runs[NEW]);
    if (!spread->is_paired)
        return;
    double of_all = mean_difference(spread, spread->totals);
    double noise = paired_noise(spread, spread->totals);
    trim(spread, spread->runs[OLD].all->len / TRIMMED_PART);
    /* Odd runs that are all on one side are the program's doing. */
    if (fabs(mean_difference(spread, spread->totals) - of_all) > telling_part_of_noise * noise)
        trim(spread, 0);
}
