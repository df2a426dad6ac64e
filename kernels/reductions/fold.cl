// A reduction that folds terms into one number of type A.
//   INPUTS  the parameters that TERM reads; SHARED those that RESULT reads. Each ends in a comma.
//   START   the identity; FOLD joins `a` and `b`; RESULT turns the total `a` into a T.

typedef A LOCAL(acc);

A LOCAL(identity)(SHARED const clarray_site* site) { return START; }
A LOCAL(map)(INPUTS SHARED const clarray_site* site) { return TERM; }
A LOCAL(combine)(A a, A b, SHARED const clarray_site* site) { return FOLD; }
void LOCAL(finish)(A a, SHARED T* y, const clarray_site* site) { *y = (T)(RESULT); }
