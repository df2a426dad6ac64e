// The bits and bytes within elements.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray {

// Which bit of a byte comes first: the most significant, or the least.
enum class BitOrder : uint8_t { kBig, kLittle };

// Each eight bools or integers along an axis as one uint8, with ones where they are not zero. With
// no axis, this and `unpackbits` take the flattened array.
Array packbits(const Array& array, std::optional<int64_t> axis = std::nullopt,
               BitOrder order = BitOrder::kBig);

// Each uint8 along an axis as eight zeros and ones. `count` is how many to give or, if it is
// negative, how many to leave off the end.
Array unpackbits(const Array& array, std::optional<int64_t> axis = std::nullopt,
                 std::optional<int64_t> count = std::nullopt, BitOrder order = BitOrder::kBig);

// Reverses the bytes of each number, or of each part of a complex one, in a copy or in place.
Array byteswap(const Array& array, bool in_place = false);

}  // namespace clarray
