#include "ops/masks.h"

#include <numeric>

#include "clarray/manipulation.h"
#include "clarray/transfer.h"
#include "ops/bits.h"
#include "ops/scanner.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

ops::Terms counting_terms(bool is_long, std::optional<Dtype> values) {
  const Dtype count = is_long ? Dtype::kUInt64 : Dtype::kUInt32;
  const auto recipe = [=] {
    dialect::Body body;
    body.source = runtime::kernel_file("scan/pack.cl");
    return ops::Recipe{count, body, {{"TAKES_VALUES", ops::flag(values.has_value())}}};
  };
  return {fmt::format("pack_{}_{}", name_of(count), values ? name_of(*values) : "positions"),
          Dtype::kBool, values.value_or(Dtype::kInt64), itemsize(count), recipe};
}

// No chunk's count needs more than one word.
int64_t read_count(ops::Scanner& scanner) {
  const std::vector<uint32_t> words = to_vector<uint32_t>(scanner.totals());
  return std::accumulate(words.begin(), words.end(), int64_t{0});
}

// Of shape (ndim, count).
Array find_coordinates(const Array& array) {
  const Array flat = flatnonzero(array);
  if (array.ndim() == 1) return expand_dims(flat, {0});
  const engine::BodyPtr& body = ops::builtin_body("unravel", [] {
    dialect::Body unravel;
    unravel.source = runtime::kernel_file("indexing/unravel.cl");
    unravel.parameters = {{Dtype::kInt64, Passing::kInput}, {Dtype::kInt64, Passing::kOutput}};
    return ops::Recipe{Dtype::kInt64, unravel};
  });
  Array coordinates({array.ndim(), flat.size()}, Dtype::kInt64, array.device());
  const Dims strides = contiguous_strides(array.shape());
  for (int axis = 0; axis < array.ndim(); ++axis) {
    engine::KernelCommand command{body, flat.shape(), {flat, get_item(coordinates, {axis})}};
    command.geometry.add_divisor(strides[axis]);
    command.geometry.add_divisor(array.shape()[axis]);
    command.geometry.reach = array.size();
    engine::submit("nonzero", std::move(command));
  }
  return coordinates;
}

}  // namespace

Array ops::pack(std::string_view op, const IndexArray& mask, const std::optional<Array>& values) {
  const int64_t size = mask.indices.size();
  const int device = values.value_or(mask.indices).device();
  const Dtype dtype = values ? values->dtype() : Dtype::kInt64;
  if (size == 0 || mask.count == 0) return {{0}, dtype, device};
  const Array truths = engine::contiguous(mask.indices);
  Array packed({0}, values ? bits_dtype(dtype) : dtype, device);
  const Array source = values ? as_bits(engine::contiguous(*values)) : packed;
  const Terms terms =
      counting_terms(size > UINT32_MAX, values ? std::optional(source.dtype()) : std::nullopt);
  with_team(device, terms.name, [&](Team team) {
    Scanner scanner(op, terms, truths, source, {1, size, 1}, team);
    packed = Array({mask.count ? *mask.count : read_count(scanner)}, source.dtype(), device);
    if (packed.size() > 0) scanner.emit(packed);
  });
  return reinterpret(packed, dtype);
}

void ops::fill_where(std::string_view op, const Array& destination, const Array& mask,
                     const Operand& value) {
  const Dtype bits = bits_dtype(destination.dtype());
  const engine::BodyPtr& body = builtin_body(typed_name("fill_where", bits), [&] {
    dialect::Body fill;
    fill.source = "void NAME(uchar c, T x, T* y, const clarray_site* site) { *y = c ? x : *y; }";
    fill.parameters = {
        {Dtype::kBool, Passing::kInput}, {bits, Passing::kInput}, {bits, Passing::kInOut}};
    fill.takes_complex = true;
    return Recipe{bits, fill};
  });
  engine::submit(op, {body,
                      destination.shape(),
                      {mask, as_bits(value, destination.dtype(), destination.device()),
                       as_bits(destination)}});
}

Array flatnonzero(const Array& array) {
  const bool is_mask = array.dtype() == Dtype::kBool;
  return ops::pack("nonzero", {is_mask ? array : engine::copy_as(array, Dtype::kBool)});
}

std::vector<Array> nonzero(const Array& array) {
  if (array.ndim() == 0) fail<ValueError>("nonzero: a 0-d array has no indices; use atleast_1d");
  const Array coordinates = find_coordinates(array);
  std::vector<Array> rows;
  rows.reserve(array.ndim());
  for (int axis = 0; axis < array.ndim(); ++axis) rows.push_back(get_item(coordinates, {axis}));
  return rows;
}

Array argwhere(const Array& array) { return transpose(find_coordinates(array)); }

}  // namespace clarray
