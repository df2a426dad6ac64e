// Products of every dtype, and of mixed dtypes.
#include <fmt/core.h>

#include "product_support.h"

namespace clarray::test {
namespace {

struct Case {
  std::string name() const { return fmt::format("{}_{}_{}", path.name(), name_of(a), name_of(b)); }
  friend void PrintTo(const Case& test, std::ostream* stream) { *stream << test.name(); }

  Path path;
  Dtype a, b;
};

using Pairs = std::vector<std::pair<Dtype, Dtype>>;

// The quick run takes the first pair alone. CLBlast takes none of these.
std::vector<Case> cases(const Pairs& pairs) {
  std::vector<Case> all;
  for (const auto& [a, b] : pairs) {
    if (!has_dtype(promote_types(a, b))) continue;
    for (const Path& path : paths(promote_types(a, b))) {
      if (path.is_core() || !path.tile) all.push_back({path, a, b});
    }
    if (!is_full_grid()) break;
  }
  return all;
}

std::vector<Case> cases_of(const std::vector<Dtype>& dtypes) {
  Pairs pairs;
  for (const Dtype dtype : dtypes) pairs.emplace_back(dtype, dtype);
  return cases(pairs);
}

class ProductDtype : public testing::TestWithParam<Case> {
 protected:
  // In one sum, and on a core in chunks and slabs too.
  std::vector<Array> products(const Array& a, const Array& b) const {
    const Path& path = GetParam().path;
    std::vector<Array> all = {path.multiply(a, b)};
    if (path.tile && (is_full_grid() || is_float(a.dtype()))) {
      const int64_t chunk = (a.shape().back() / 4 / path.tile->depth + 1) * path.tile->depth;
      all.push_back(path.multiply(a, b, chunk, 2 * chunk));
    }
    for (const Array& c : all) EXPECT_EQ(c.dtype(), promote_types(a.dtype(), b.dtype()));
    return all;
  }

  void check(const Table& a_values, const Table& b_values, const Storage& storage) const {
    const Stack a = place(a_values, storage, GetParam().a);
    const Stack b = place(b_values, storage, GetParam().b);
    for (const Array& c : products(a.array, b.array)) EXPECT_TRUE(equals(c, product_of(a, b)));
  }

  // With vector loads, and in the full grid by columns with ragged sizes too.
  template <typename Values>
  void check_layouts(const Values& values) const {
    check(values(6, kTerms), values(kTerms, 20), {false, 4});
    if (is_full_grid()) check(values(19, kTerms + 1), values(kTerms + 1, 7), kByColumns);
  }

  static constexpr int64_t kTerms = 276;  // more than two rounds of any default tile
};

using ProductOfHalves = ProductDtype;

TEST_P(ProductOfHalves, IsSummedInFloat32) {
  // float16 has no odd numbers past 2048.
  check_layouts(
      [](int64_t rows, int64_t columns) -> Table { return small_integers(rows, columns) + 5; });

  // The sums pass 65504, in the first slab and the first chunk, and then come back.
  Table a = small_integers(6, kTerms), b = small_integers(kTerms, 20);
  a.col(0) = 300;
  a.col(kTerms - 1) = -300;
  b.row(0) = b.row(kTerms - 1) = 300;
  check(a, b, {false, 4});
}

INSTANTIATE_TEST_SUITE_P(, ProductOfHalves, testing::ValuesIn(cases_of({Dtype::kFloat16})),
                         ByName());

using ProductOfIntegers = ProductDtype;

// float64 cannot hold these, so Eigen works in uint64.
TEST_P(ProductOfIntegers, Wraps) {
  using Words = Eigen::Matrix<uint64_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Dtype dtype = GetParam().a;
  const auto low_bytes = [&](const Words& words) {
    std::vector<uint8_t> bytes;
    for (int64_t n = 0; n < words.size() * itemsize(dtype); ++n) {
      bytes.push_back(words.data()[n / itemsize(dtype)] >> n % itemsize(dtype) * 8);
    }
    return bytes;
  };
  std::mt19937_64 generator(0);
  const auto random = [&](int64_t rows, int64_t columns) {
    Words words(rows, columns);
    std::generate_n(words.data(), words.size(), std::ref(generator));
    const Array array({rows, columns}, dtype);
    upload(array, low_bytes(words).data());
    return std::pair(words, array);
  };
  const auto [a, x] = random(6, kTerms);
  const auto [b, y] = random(20, kTerms);
  for (const Array& c : products(x, transpose(y))) {
    EXPECT_EQ(bytes_of(c), low_bytes(a.lazyProduct(b.transpose())));
  }
}

INSTANTIATE_TEST_SUITE_P(, ProductOfIntegers,
                         testing::ValuesIn(cases_of({Dtype::kInt16, Dtype::kInt8, Dtype::kInt32,
                                                     Dtype::kInt64, Dtype::kUInt8, Dtype::kUInt16,
                                                     Dtype::kUInt32, Dtype::kUInt64})),
                         ByName());

using ProductOfBools = ProductDtype;

TEST_P(ProductOfBools, IsTrueIfAnyTermIs) {
  check_layouts([](int64_t rows, int64_t columns) -> Table {
    return (positive_floats(rows, columns) < 0.6).cast<double>();  // about half the sums are true
  });

  // A byte would wrap to false, and a true of more than one would show in the bytes.
  Table a = Table::Zero(6, kTerms);
  a.leftCols(256) = 1;
  const Array x = place(a, {false, 4}, Dtype::kBool).array;
  const Array y = place(Table::Ones(kTerms, 20), {false, 4}, Dtype::kBool).array;
  for (const Array& c : products(x, y)) EXPECT_THAT(bytes_of(c), testing::Each(1));
}

INSTANTIATE_TEST_SUITE_P(, ProductOfBools, testing::ValuesIn(cases_of({Dtype::kBool})), ByName());

using ProductOfMixedDtypes = ProductDtype;

// A negative number becomes a large one in an unsigned operand.
TEST_P(ProductOfMixedDtypes, PromotesEachOperand) {
  check(small_integers(6, 20), small_integers(20, 12), {false, 4});
}

const Pairs kMixed = {{Dtype::kUInt8, Dtype::kInt8},      {Dtype::kFloat16, Dtype::kFloat32},
                      {Dtype::kFloat32, Dtype::kInt16},   {Dtype::kInt8, Dtype::kFloat16},
                      {Dtype::kBool, Dtype::kInt32},      {Dtype::kInt32, Dtype::kUInt32},
                      {Dtype::kFloat64, Dtype::kFloat32}, {Dtype::kInt64, Dtype::kFloat32}};

INSTANTIATE_TEST_SUITE_P(, ProductOfMixedDtypes, testing::ValuesIn(cases(kMixed)), ByName());

}  // namespace
}  // namespace clarray::test
