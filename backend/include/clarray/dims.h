// Short lists of integers: shapes, strides and axes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace clarray {

inline constexpr int kMaxNdim = 32;

// A shape, strides or list of axes. Short ones live inline, since every op makes several.
class Dims {
 public:
  Dims() {}  // NOLINT(modernize-use-equals-default): `Dims{}` must not zero the unused values
  Dims(std::initializer_list<int64_t> values) : Dims(values.begin(), values.end()) {}
  Dims(const int64_t* first, const int64_t* last) : Dims() {
    for (; first != last; ++first) push_back(*first);
  }
  Dims(const Dims& other) { *this = other; }
  Dims& operator=(const Dims& other) {
    if (this == &other) return *this;
    if (other.size_ > kInlineSize) spill();
    size_ = other.size_;
    for (int i = 0; i < size_; ++i) values_[i] = other.values_[i];
    return *this;
  }
  ~Dims() {
    if (values_ != inline_) delete[] values_;
  }

  static Dims filled(int count, int64_t value) {
    Dims dims;
    for (int i = 0; i < count; ++i) dims.push_back(value);
    return dims;
  }

  // first, first + 1, ..., last - 1
  static Dims range(int first, int last) {
    Dims dims;
    for (int i = first; i < last; ++i) dims.push_back(i);
    return dims;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t& operator[](int64_t i) { return values_[i]; }
  int64_t operator[](int64_t i) const { return values_[i]; }
  int64_t& back() { return values_[size_ - 1]; }
  int64_t back() const { return values_[size_ - 1]; }
  int64_t* begin() { return values_; }
  int64_t* end() { return values_ + size_; }
  const int64_t* begin() const { return values_; }
  const int64_t* end() const { return values_ + size_; }

  // Throws ValueError past kMaxNdim.
  void push_back(int64_t value) {
    if (size_ >= kInlineSize) grow();
    values_[size_++] = value;
  }
  void insert(int position, int64_t value) {
    push_back(value);
    std::rotate(begin() + position, end() - 1, end());
  }

  Dims slice(int first, int last) const { return {begin() + first, begin() + last}; }

  int64_t product() const {
    uint64_t result = 1;  // unsigned, since unchecked shapes may overflow
    for (const int64_t value : *this) result *= static_cast<uint64_t>(value);
    return static_cast<int64_t>(result);
  }

  friend bool operator==(const Dims& a, const Dims& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  friend bool operator!=(const Dims& a, const Dims& b) { return !(a == b); }

  // Concatenation.
  friend Dims operator+(Dims a, const Dims& b) {
    for (const int64_t value : b) a.push_back(value);
    return a;
  }

 private:
  static constexpr int kInlineSize = 6;

  // Moves the values to the heap, with room for kMaxNdim.
  void spill();
  void grow();

  int size_ = 0;
  int64_t* values_ = inline_;
  int64_t inline_[kInlineSize];
};

// As Python prints a tuple: "(2, 3)", "(4,)" or "()".
std::string to_string(const Dims& dims);

}  // namespace clarray
