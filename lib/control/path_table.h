/* The secondary paths at any frequency, and their regularised inverse. */
#ifndef ANC_CONTROL_PATH_TABLE_H
#define ANC_CONTROL_PATH_TABLE_H

#include "acoustics/plant.h"
#include "dsp/conjugate.h"

typedef struct {
    const anc_plant *plant;
    size_t size, bins;
    anc_complex *paths, *inverses; /* [K][J][bin] */

    anc_fft fft; /* for the owner to release */
    anc_spectral_matrix gram;
    anc_complex *load; /* [bin] */
    double complex *scratch;
} anc_path_table;

void anc_path_table_layout(anc_path_table *table, const anc_plant *plant, anc_state *state);
anc_status anc_path_table_start(anc_path_table *table);
void anc_path_table_take_paths(anc_path_table *table); /* real-time safe */

/* Of its `paths` or its `inverses`, at 0 to 1/2 turn a frame. Real-time safe. */
anc_complex anc_path_at(const anc_path_table *table, anc_complex *spectra, size_t speaker,
                        size_t mic, double speed);

#endif
