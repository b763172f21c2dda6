/* Counting pairs of words row by row, and laying the counts out for GloVe. */
#ifndef FW_COOCCUR_H
#define FW_COOCCUR_H

#include "queue.h"

typedef struct {
    const int32_t *ids;
    const int64_t *offsets;
    int64_t sentences;
    const int32_t *rows; /* for each id: its row, or -1 */
    int32_t vocabulary, window, symmetric;
    const double *weights; /* of a pair at distance 1, 2, ..., window; all above 0 */
} fw_pair_job;

/* A stretch of the corpus, with the places of each word in it. */
typedef struct {
    int32_t *text;   /* rows, with -1 at both ends and between sentences */
    int32_t *starts; /* for each row, where its places start; vocabulary + 2 zeros at first */
    int32_t *places;
} fw_stretch;

/* Consecutive rows of a sparse matrix. Columns rise within a row. */
typedef struct {
    int64_t rows;
    int64_t *starts;
    int32_t *columns;
    double *values;
} fw_band;

/* One thread's row in the making. `sums` and `bits` are zero between rows. */
typedef struct {
    double *sums;     /* for each column */
    uint64_t *bits;   /* one for each column */
    int32_t *touched; /* vocabulary + 1 */
} fw_tally;

/* One count as GloVe trains on it. `word` and `context` are rows of the model. */
typedef struct {
    int32_t word, context;
    float log_count, weight;
} fw_cell;

/* Word w is in group w % groups, and has the row (w % groups) * group_rows + w / groups. Contexts
 * follow all words. A tile holds the cells of one group of words and one of contexts. */
typedef struct {
    int32_t words, groups, group_rows;
    double x_max, x_exponent;
    uint64_t seed;
} fw_tiling;

/* How many places ahead the counting prefetches the text. */
enum { FW_PLACES_AHEAD = 12 };

/* Indexes the tokens from `begin` to just before `end`; `sentence` is the one that has `begin`.
 * With n tokens, `text` has room for 2 * (n + window + 1), and `places` is n + FW_PLACES_AHEAD
 * zeros. */
void fw_index_stretch(const fw_pair_job *job, int64_t begin, int64_t end, int64_t sentence,
                      const fw_stretch *stretch);

/* Writes `earlier`, whose first row is `first`, plus the stretches' pairs to `sum`. Returns the
 * number of cells, or -1 if they exceed `room` or the queue was stopped. */
int64_t fw_count_band(const fw_pair_job *job, const fw_stretch *stretches, int64_t stretch_count,
                      int32_t first, const fw_band *earlier, const fw_band *sum, int64_t room,
                      const fw_tally *tally, const fw_queue *queue);

/* Writes the cells of one group's words, tile after tile and shuffled within each. `bands` are the
 * whole matrix in order. `ends` comes as one zero for each group, and gets each tile's end. */
void fw_fill_tiles(const fw_tiling *tiling, const fw_band *bands, int32_t group, fw_cell *cells,
                   int64_t *ends);

#endif
