#include "device_support.h"

namespace clarray::test {
namespace {

using Eigen::last;
using Eigen::seq;

struct Row {
  const Ufunc& ufunc;
  Table (*reference)(const Table& a, const Table& b);
  double ulps;  // from OpenCL's table of accuracies
};

#define ROW(ufunc, expression, ulps)                                                            \
  Row {                                                                                         \
    ufunc, [](const Table& a, [[maybe_unused]] const Table& b) -> Table { return expression; }, \
        ulps                                                                                    \
  }
const Row kRows[] = {
    ROW(add, a + b, 0.5),     ROW(subtract, a - b, 0.5), ROW(multiply, a* b, 0.5),
    ROW(divide, a / b, 2.5),  ROW(power, a.pow(b), 16),  ROW(maximum, a.max(b), 0),
    ROW(floor, a.floor(), 0), ROW(sqrt, a.sqrt(), 3),    ROW(exp, a.exp(), 3),
    ROW(log, a.log(), 3),     ROW(tanh, a.tanh(), 5),    ROW(less, (a < b).cast<double>(), 0),
};
#undef ROW

TEST(Elementwise, MatchesEigen) {
  const Table a = positive_floats(37, 29), b = positive_floats(37, 29);
  for (const Row& row : kRows) {
    const Array result =
        row.ufunc.arity == 1 ? row.ufunc(to_array(a)) : row.ufunc(to_array(a), to_array(b));
    EXPECT_TRUE(matches(result, row.reference(a, b), row.ulps * kFloatEpsilon)) << row.ufunc.name;
  }
}

TEST(Elementwise, WritesEveryLengthAndNothingBeyondIt) {
  for (const int64_t length : {1, 2, 3, 4, 5, 15, 16, 17, 1023, 1024, 1025, 16389}) {
    for (const int64_t start : {0, 1, 16}) {
      Table expected = small_integers(1, start + length + 20);
      const Array whole = to_array(expected);
      narrow(whole, 1, start, length) += 10;
      expected.middleCols(start, length) += 10;
      EXPECT_TRUE(matches(whole, expected)) << length << " from " << start;
    }
  }
}

TEST(Elementwise, GivesTwoResultsWhereAMaskAllows) {
  const Array a = arange(-3, 3), rests = full({6}, 9, Dtype::kInt64);
  UfuncOptions options;
  options.where = a != 0;
  options.second_out = rests;
  const Array quotients = divmod.apply_pair({7, a}, options).first;
  EXPECT_EQ(to_vector<int64_t>(quotients), (std::vector<int64_t>{-3, -4, -7, 0, 7, 3}));
  EXPECT_EQ(to_vector<int64_t>(rests), (std::vector<int64_t>{-2, -1, 0, 9, 0, 1}));
  EXPECT_THROW(divmod(7, a), TypeError);
}

TEST(Elementwise, FoldsAUfunc) {
  using Numbers = std::vector<int64_t>;
  const Array a = arange(1, 6);
  EXPECT_EQ(to_vector<int64_t>(ufunc_reduce(bitwise_or, a)), Numbers{7});
  EXPECT_EQ(to_vector<int64_t>(ufunc_accumulate(subtract, a)), (Numbers{1, -1, -4, -8, -13}));
  EXPECT_EQ(to_vector<int64_t>(ufunc_reduceat(add, a, {arange(0, 4, 3)})), (Numbers{6, 9}));
  ufunc_at(add, a, {IndexArray{zeros({2}, Dtype::kInt64)}}, 10);
  EXPECT_EQ(to_vector<int64_t>(a), (Numbers{21, 2, 3, 4, 5}));
}

TEST(Elementwise, Broadcasts) {
  for (const int64_t columns : {7, 32}) {
    const Table a = small_integers(9, columns);
    const Table row = small_integers(1, columns), column = small_integers(9, 1);
    EXPECT_TRUE(matches(to_array(a) + to_array(row), a + row.replicate(9, 1)));
    EXPECT_TRUE(matches(to_array(column) + to_array(row),
                        column.replicate(1, columns) + row.replicate(9, 1)));
  }
}

TEST(Elementwise, ReadsStridedViews) {
  const Table a = small_integers(40, 40), b = small_integers(40, 40);
  const Array x = to_array(a), y = to_array(b);
  EXPECT_TRUE(matches(x + transpose(y), a + b.transpose()));
  EXPECT_TRUE(matches(flip(x) + y, a.reverse() + b));
  const std::vector<Index> sparse = {Slice{1, {}, 3}, Slice{2, {}, 2}};
  EXPECT_TRUE(matches(get_item(x, sparse) + get_item(y, sparse),
                      Table(a + b)(seq(1, last, 3), seq(2, last, 2))));
}

TEST(Elementwise, ReadsAnOverlappingInputAsItWas) {
  const Table a = small_integers(100, 100);
  const Array x = to_array(a);
  x += transpose(x);
  EXPECT_TRUE(matches(x, a + a.transpose()));
}

// No two of these axes merge, and their numbers outgrow the 1,024 bytes that arguments may have.
TEST(Elementwise, TakesManyAxesAndOperands) {
  constexpr int kAxes = 14, kInputs = 20;
  std::string parameters = "T x0", operation = "y = x0";
  for (int n = 1; n < kInputs; ++n) {
    parameters += ", T x" + std::to_string(n);
    operation += " + x" + std::to_string(n);
  }
  const Array x = reshape(to_array(small_integers(128, 128)), Dims::filled(kAxes, 2));
  const ElementwiseKernel total({parameters, "T y", operation});
  EXPECT_TRUE(matches(total(std::vector<Operand>(kInputs, transpose(x)))[0],
                      kInputs * to_table(transpose(x))));
}

TEST(Elementwise, PromotesAsNumPyDoes) {
  const Table a = small_integers(3, 11), b = small_integers(3, 11);
  const Array mixed = to_array(a, Dtype::kInt8) * to_array(b, Dtype::kFloat16);
  EXPECT_EQ(mixed.dtype(), Dtype::kFloat16);
  EXPECT_TRUE(matches(mixed, a * b));
  EXPECT_EQ((to_array(a) * 2.5).dtype(), Dtype::kFloat32);
}

TEST(Elementwise, SelectsAndClips) {
  const Table a = small_integers(5, 13), b = small_integers(5, 13);
  const Array x = to_array(a), y = to_array(b);
  EXPECT_TRUE(matches(where(x < y, x, 9), (a < b).select(a, 9)));
  EXPECT_TRUE(matches(clip(x, -1, 2), a.max(-1).min(2)));
}

TEST(Elementwise, NamesBadShapesAndChangesNothing) {
  const Table a = small_integers(2, 3);
  const Array x = to_array(a);
  EXPECT_THAT([&] { x += ones({4, 3}, Dtype::kFloat32); }, throws<ValueError>("(2, 3)", "(4, 3)"));
  EXPECT_THAT([&] { bitwise_and(x, x); }, throws<TypeError>("bitwise_and", "float32"));
  EXPECT_TRUE(matches(x, a));
}

}  // namespace
}  // namespace clarray::test
