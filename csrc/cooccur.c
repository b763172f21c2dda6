#include "cooccur.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sampling.h"

/* Sorting a column costs about as much as scanning this many words of bits. */
enum { SCANS_PER_SORT = 64 };

/* Unknown words are dropped before distances are measured, so the windows at a stretch's edge
 * reach `window` known words beyond it. Returns the token `window` known words from `token`. */
static int64_t reach(const fw_pair_job *job, int64_t token, int64_t limit, int direction) {
    for (int found = 0; token != limit && found < job->window; token += direction)
        found += job->rows[job->ids[token]] >= 0;
    return token;
}

static int32_t copy_known(const fw_pair_job *job, int64_t from, int64_t to, int32_t *text,
                          int32_t length) {
    for (int64_t token = from; token < to; token++) {
        const int32_t row = job->rows[job->ids[token]];
        text[length] = row;
        length += row >= 0;
    }
    return length;
}

void fw_index_stretch(const fw_pair_job *job, int64_t begin, int64_t end, int64_t sentence,
                      const fw_stretch *stretch) {
    const int64_t *offsets = job->offsets;
    int32_t *text = stretch->text, *starts = stretch->starts;
    text[0] = -1;
    const int64_t margin = reach(job, begin - 1, offsets[sentence] - 1, -1) + 1;
    const int32_t first = copy_known(job, margin, begin, text, 1);
    int32_t last = first;
    for (; offsets[sentence + 1] < end; sentence++) {
        last = copy_known(job, FW_MAX(begin, offsets[sentence]), offsets[sentence + 1], text, last);
        if (text[last - 1] >= 0)
            text[last++] = -1;
    }
    last = copy_known(job, FW_MAX(begin, offsets[sentence]), end, text, last);
    text[copy_known(job, end, reach(job, end, offsets[sentence + 1], 1), text, last)] = -1;

    /* A counting sort. Placing a row's tokens moves starts[row + 1] from its start to its end. */
    for (int32_t i = first; i < last; i++)
        starts[text[i] + 2] += text[i] >= 0;
    for (int32_t row = 0; row < job->vocabulary; row++)
        starts[row + 2] += starts[row + 1];
    for (int32_t i = first; i < last; i++)
        if (text[i] >= 0)
            stretch->places[starts[text[i] + 1]++] = i;
}

FW_INLINE int32_t add_side(const int32_t *centre, const int direction, int window,
                           const double *weights, double *sums, int32_t *touched, int32_t found) {
    for (int i = 0; i < window; i++) {
        const int32_t column = centre[direction * (i + 1)];
        if (column < 0)
            break;
        int64_t bits; /* An integer test is cheaper, and a sum is never -0. */
        memcpy(&bits, &sums[column], sizeof bits);
        touched[found] = column;
        found += bits == 0;
        sums[column] += weights[i];
    }
    return found;
}

static int32_t add_windows(const fw_pair_job *job, const fw_stretch *stretch, int32_t row,
                           const fw_tally *tally, int32_t found, const fw_queue *queue) {
    const int window = job->window, symmetric = job->symmetric, near = FW_MIN(window, 8);
    const int32_t *text = stretch->text, *places = stretch->places, end = stretch->starts[row + 1];
    const double *weights = job->weights;
    for (int32_t i = stretch->starts[row]; i < end && !queue->stopped; i++) {
        const int32_t ahead = places[i + FW_PLACES_AHEAD], *centre = text + places[i];
        fw_prefetch(text + FW_MAX(0, ahead - near));
        fw_prefetch(text + ahead + near);
        found = add_side(centre, -1, window, weights, tally->sums, tally->touched, found);
        if (symmetric)
            found = add_side(centre, 1, window, weights, tally->sums, tally->touched, found);
    }
    return found;
}

static int compare_columns(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

FW_INLINE int lowest_bit(uint64_t bits) {
#if defined(__GNUC__) || defined(__clang__)
    return __builtin_ctzll(bits);
#else
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
#endif
}

static void sort_touched(const fw_tally *tally, int32_t found, int32_t vocabulary) {
    int32_t *touched = tally->touched;
    if (found < vocabulary / 64 / SCANS_PER_SORT) {
        qsort(touched, (size_t)found, sizeof *touched, compare_columns);
        return;
    }
    for (int32_t i = 0; i < found; i++)
        tally->bits[touched[i] >> 6] |= (uint64_t)1 << (touched[i] & 63);
    for (int32_t word = 0, written = 0; written < found; word++) {
        for (uint64_t bits = tally->bits[word]; bits; bits &= bits - 1)
            touched[written++] = 64 * word + lowest_bit(bits);
        tally->bits[word] = 0;
    }
}

int64_t fw_count_band(const fw_pair_job *job, const fw_stretch *stretches, int64_t stretch_count,
                      int32_t first, const fw_band *earlier, const fw_band *sum, int64_t room,
                      const fw_tally *tally, const fw_queue *queue) {
    int64_t cells = sum->starts[0] = 0;
    for (int32_t row = 0; row < earlier->rows; row++) {
        int32_t found = 0;
        for (int64_t i = earlier->starts[row]; i < earlier->starts[row + 1]; i++) {
            tally->touched[found] = earlier->columns[i];
            found += tally->sums[earlier->columns[i]] == 0;
            tally->sums[earlier->columns[i]] += earlier->values[i];
        }
        for (int64_t i = 0; i < stretch_count; i++)
            found = add_windows(job, &stretches[i], first + row, tally, found, queue);
        if (queue->stopped || cells + found > room)
            return -1;
        sort_touched(tally, found, job->vocabulary);
        for (int32_t i = 0; i < found; i++, cells++) {
            const int32_t column = tally->touched[i];
            sum->columns[cells] = column;
            sum->values[cells] = tally->sums[column];
            tally->sums[column] = 0;
        }
        sum->starts[row + 1] = cells;
    }
    return cells;
}

static void shuffle_cells(fw_cell *cells, int64_t count, uint64_t seed) {
    for (int64_t i = count - 1; i > 0; i--) {
        const uint32_t other = fw_below(fw_random(seed, (uint64_t)i) >> 32, (uint32_t)i + 1);
        const fw_cell moved = cells[i];
        cells[i] = cells[other];
        cells[other] = moved;
    }
}

/* Counts each tile's cells into `ends`; or, given `cells`, writes each at its tile's end. */
FW_INLINE void deal_cells(const fw_tiling *tiling, const fw_band *band, int32_t group,
                          fw_cell *cells, int64_t *ends) {
    const int32_t groups = tiling->groups, group_rows = tiling->group_rows;
    const float log_x_max = (float)log(tiling->x_max), exponent = (float)tiling->x_exponent;
    int32_t row = group * group_rows;
    for (int64_t word = group, first = 0; word < tiling->words; word += groups, row++) {
        for (; word >= first + band->rows; band++)
            first += band->rows;
        for (int64_t i = band->starts[word - first]; i < band->starts[word - first + 1]; i++) {
            const int32_t tile = band->columns[i] % groups, place = band->columns[i] / groups;
            if (cells) {
                const float log_count = logf((float)band->values[i]);
                const float weight = expf(exponent * FW_MIN(0, log_count - log_x_max));
                const fw_cell cell = {row, (groups + tile) * group_rows + place, log_count, weight};
                cells[ends[tile]] = cell;
            }
            ends[tile]++;
        }
    }
}

void fw_fill_tiles(const fw_tiling *tiling, const fw_band *bands, int32_t group, fw_cell *cells,
                   int64_t *ends) {
    const int32_t groups = tiling->groups;
    deal_cells(tiling, bands, group, NULL, ends);
    for (int64_t tile = 0, start = 0; tile < groups; tile++) {
        const int64_t size = ends[tile];
        ends[tile] = start;
        start += size;
    }
    deal_cells(tiling, bands, group, cells, ends);
    for (int64_t tile = 0, start = 0; tile < groups; start = ends[tile++])
        shuffle_cells(cells + start, ends[tile] - start,
                      fw_random(tiling->seed, (uint64_t)group * groups + tile));
}
