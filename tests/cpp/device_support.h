// Moves matrices between Eigen, the reference, and the device.
#pragma once

#include <clarray/clarray.h>
#include <gmock/gmock.h>

#include <Eigen/Core>
#include <random>

#include "runtime/allocation.h"

namespace clarray::test {

// The reference is always computed in double.
using Table = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr double kFloatEpsilon = std::numeric_limits<float>::epsilon();

// Whole numbers from -4 to 4. Sums of their products are exact in any order.
inline Table small_integers(int64_t rows, int64_t columns) {
  static std::mt19937 generator(0);
  Table table(rows, columns);
  for (double& value : table.reshaped()) value = static_cast<double>(generator() % 9) - 4;
  return table;
}

// Numbers from 0.5 to 2.5 that float32 holds exactly.
inline Table positive_floats(int64_t rows, int64_t columns) {
  return (Table::Random(rows, columns) + 1.5).cast<float>().cast<double>();
}

template <typename T>
Array upload_as(const Table& table) {
  return from_vector(std::vector<T>(table.data(), table.data() + table.size()),
                     {table.rows(), table.cols()});
}

inline Array to_array(const Table& table, Dtype dtype = Dtype::kFloat32) {
  if (dtype == Dtype::kFloat64) return upload_as<double>(table);
  const Array floats = upload_as<float>(table);
  return dtype == Dtype::kFloat32 ? floats : astype(floats, dtype);
}

// The last axis gives the columns, and all others the rows.
inline Table to_table(const Array& array) {
  const int64_t columns = array.ndim() > 0 ? array.shape().back() : 1;
  Table table(array.size() / columns, columns);
  const auto fill = [&](const auto& values) {
    std::copy(values.begin(), values.end(), table.data());
  };
  if (array.dtype() == Dtype::kFloat64) {
    fill(to_vector<double>(array));
  } else if (array.dtype() == Dtype::kInt64) {
    fill(to_vector<int64_t>(array));
  } else {
    fill(to_vector<float>(array.dtype() == Dtype::kFloat32 ? array
                                                           : astype(array, Dtype::kFloat32)));
  }
  return table;
}

// Whether each element is within a relative `tolerance` of the expected one. NaN never is.
inline testing::AssertionResult matches(const Array& array, const Table& expected,
                                        double tolerance = 0) {
  const Table actual = to_table(array);
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shape is " << to_string(array.shape());
  }
  for (int64_t n = 0; n < actual.size(); ++n) {
    const double got = actual.data()[n], wanted = expected.data()[n];
    if (!(std::abs(got - wanted) <= tolerance * std::abs(wanted))) {
      return testing::AssertionFailure() << "element " << n << " is " << got << ", not " << wanted;
    }
  }
  return testing::AssertionSuccess();
}

// The buffer that an array has once its ops are launched.
inline cl_mem buffer_of(const Array& array) {
  flush();
  return array.allocation().buffer();
}

inline Table one(double value) { return Table::Constant(1, 1, value); }

// Matches a function that throws `Error` with each of `parts` in its message.
template <typename Error, typename... Parts>
auto throws(const Parts&... parts) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace clarray::test
