#include "clarray/packing.h"

#include "clarray/creation.h"
#include "clarray/manipulation.h"
#include "ops/bits.h"
#include "ops/builtin.h"
#include "runtime/arithmetic.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

constexpr int64_t kBits = 8;

// Runs the part of kernels/packing.cl that is named `op`, from `input` to `output`.
void rearrange(const std::string& op, const Array& input, const Array& output,
               BitOrder order = BitOrder::kBig) {
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name(op, input.dtype()), [&] {
    dialect::Body body;
    body.source = runtime::kernel_file("packing.cl");
    body.parameters = {{input.dtype(), Passing::kInput},
                       {Dtype::kBool, Passing::kInput},
                       {output.dtype(), Passing::kOutput}};
    return ops::Recipe{
        input.dtype(),
        body,
        {{"PACKS", ops::flag(op == "packbits")}, {"UNPACKS", ops::flag(op == "unpackbits")}}};
  });
  engine::submit(op, {body, input.shape(), {input, order == BitOrder::kBig, output}});
}

// The array with `axis` last, or flat if there is none.
Array as_rows(const Array& array, std::optional<int64_t> axis) {
  return axis && array.ndim() > 0 ? moveaxis(array, {*axis}, {-1}) : reshape(array, {-1});
}

Array restored(const Array& rows, std::optional<int64_t> axis) {
  return axis ? engine::contiguous(moveaxis(rows, {-1}, {*axis})) : rows;
}

Array rows_like(const Array& rows, int64_t length, Dtype dtype) {
  return {rows.shape().slice(0, rows.ndim() - 1) + Dims{length}, dtype, rows.device()};
}

// A contiguous copy as bools, with zeros added to each row.
Array lengthened(std::string_view op, const Array& rows, int64_t length) {
  Array longer = rows_like(rows, length, Dtype::kBool);
  const int64_t given = rows.shape().back();
  engine::copy(op, narrow(longer, -1, 0, given), rows);
  engine::copy(op, narrow(longer, -1, given, length - given), false);
  return longer;
}

}  // namespace

Array packbits(const Array& array, std::optional<int64_t> axis, BitOrder order) {
  if (is_inexact(array.dtype())) {
    fail<TypeError>("packbits: needs bools or integers, not {}", name_of(array.dtype()));
  }
  const Array rows = as_rows(array, axis);
  const int64_t length = rows.shape().back();
  const Array packed = rows_like(rows, ceil_divide(length, kBits), Dtype::kUInt8);
  const bool is_words = itemsize(rows.dtype()) == 1 && rows.is_c_contiguous() &&
                        length % kBits == 0 && rows.offset() % kBits == 0;
  const Array bytes = is_words ? rows : lengthened("packbits", rows, round_up(length, kBits));
  const Array words =
      bytes.view(packed.shape(), packed.strides(), bytes.offset() / kBits, Dtype::kUInt64);
  rearrange("packbits", words, packed, order);
  return restored(packed, axis);
}

Array unpackbits(const Array& array, std::optional<int64_t> axis, std::optional<int64_t> count,
                 BitOrder order) {
  if (array.dtype() != Dtype::kUInt8) {
    fail<TypeError>("unpackbits: needs uint8, not {}", name_of(array.dtype()));
  }
  const Array rows = as_rows(array, axis);
  const Array words(rows.shape(), Dtype::kUInt64, rows.device());
  const int64_t total = kBits * rows.shape().back(), given = count.value_or(total);
  if (given < -total) {
    fail<ValueError>("unpackbits: cannot leave {} bits off {}", -static_cast<uint64_t>(given),
                     total);
  }
  rearrange("unpackbits", rows, words, order);
  const Array bits = reinterpret(words, Dtype::kUInt8);
  if (given <= total) return restored(narrow(bits, -1, 0, given < 0 ? total + given : given), axis);
  return restored(as_bits(lengthened("unpackbits", bits, given)), axis);
}

Array byteswap(const Array& array, bool in_place) {
  Array result = in_place ? array : empty_like(array, array.dtype(), Order::kAny);
  if (!is_complex(array.dtype())) {
    rearrange("byteswap", as_bits(array), as_bits(result));
    return result;
  }
  for (const Part part : {Part::kReal, Part::kImaginary}) {
    rearrange("byteswap", as_bits(part_of(array, part)), as_bits(part_of(result, part)));
  }
  return result;
}

}  // namespace clarray
