// The totals that a work-item keeps in reduce_rows.cl and reduce_columns.cl, which follow this. An
// accumulator that names its fields is kept as an array for each, so that vectors need no shuffles.

#define TOTALS $totals

typedef $accumulator accumulator;
#define IDENTITY $identity
#define COMBINE(a, b) $combine

// Calls DO(type, name of the array, member of the accumulator).
#define EACH_FIELD(DO) $each_field
#define DECLARE(type, name, member) type name[TOTALS];
#define READ(type, name, member) value member = totals->name[at];
#define WRITE(type, name, member) totals->name[at] = value member;

typedef struct {
  EACH_FIELD(DECLARE)
} clarray_totals;

accumulator clarray_get(const clarray_totals* totals, clarray_index at) {
  accumulator value;
  EACH_FIELD(READ)
  return value;
}

void clarray_put(clarray_totals* totals, clarray_index at, accumulator value) { EACH_FIELD(WRITE) }

#define GET(at) clarray_get(&totals, at)
#define PUT(at, value) clarray_put(&totals, at, value)

