#include "linalg/subscripts.h"

#include <optional>

#include "runtime/fail.h"

namespace clarray::linalg {
namespace {

// Labels count through the ellipsis and then these, which is the order of an implicit output.
constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

constexpr size_t kMostOperands = 64;

std::string spell(int64_t label) {
  return label < kMaxNdim ? "..." : std::string(1, kLetters[label - kMaxNdim]);
}

// What stands between two commas, or after the arrow.
struct Word {
  // Ellipses line up at their ends, as in broadcasting.
  Dims labels(int covered) const {
    const int at = ellipsis.value_or(0);
    return letters.slice(0, at) + Dims::range(kMaxNdim - covered, kMaxNdim) +
           letters.slice(at, letters.size());
  }

  Dims letters;
  std::optional<int> ellipsis;  // the number of letters before it
};

class Parser {
 public:
  Parser(std::string_view text, const std::vector<Array>& operands)
      : text_(text), operands_(operands) {}

  void parse(Subscripts& result) {
    if (operands_.empty() || operands_.size() > kMostOperands) {
      fail<ValueError>("einsum: takes 1 to {} operands, not {}", kMostOperands, operands_.size());
    }
    std::vector<Word> words{read_word()};
    while (words.size() <= operands_.size() && skip(",")) words.push_back(read_word());
    const std::optional<Word> output = skip("->") ? std::optional(read_word()) : std::nullopt;
    if (words.size() <= operands_.size() && position_ < text_.size()) {
      refuse("character {} is out of place; use letters, `,`, `...` and one `->`", position_ + 1);
    }
    if (words.size() != operands_.size()) {
      refuse("there are {} operands than subscripts",
             words.size() < operands_.size() ? "more" : "fewer");
    }
    result.lengths.fill(1);
    for (size_t n = 0; n < words.size(); ++n) {
      result.inputs.push_back(label_operand(words[n], n));
      measure(result, n);
    }
    result.output = label_output(output ? *output : implicit_output());
  }

 private:
  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    std::string text(text_.substr(0, 200)), shapes;
    for (char& c : text) c = c < ' ' || c > '~' ? '?' : c;
    for (const Array& array : operands_) {
      shapes += (shapes.empty() ? "" : ", ") + to_string(array.shape());
    }
    fail<ValueError>("einsum: {} (subscripts '{}', shapes {})",
                     fmt::format(cause, std::forward<Args>(args)...), text, shapes);
  }

  bool skip(std::string_view token) {
    if (text_.substr(position_, token.size()) != token) return false;
    position_ += token.size();
    return true;
  }

  Word read_word() {
    Word word;
    while (position_ < text_.size()) {
      if (const size_t letter = kLetters.find(text_[position_]); letter != kLetters.npos) {
        if (word.letters.size() == kMaxNdim) refuse("an array has at most {} axes", kMaxNdim);
        word.letters.push_back(kMaxNdim + static_cast<int64_t>(letter));
        ++position_;
      } else if (!word.ellipsis && skip("...")) {
        word.ellipsis = word.letters.size();
      } else if (!skip(" ")) {
        break;
      }
    }
    return word;
  }

  Dims label_operand(const Word& word, size_t n) {
    const int covered = operands_[n].ndim() - word.letters.size();
    if (covered < 0 || (covered > 0 && !word.ellipsis)) {
      refuse("operand {} has {} axes but {} subscripts", n, operands_[n].ndim(),
             word.letters.size());
    }
    covered_ = std::max(covered_, covered);
    for (const int64_t label : word.letters) ++uses_[label];
    return word.labels(covered);
  }

  void measure(Subscripts& result, size_t n) const {
    const Dims& labels = result.inputs[n];
    const Dims& shape = operands_[n].shape();
    for (int axis = 0; axis < labels.size(); ++axis) {
      const int64_t label = labels[axis], length = shape[axis];
      const int64_t first = shape[std::find(labels.begin(), labels.end(), label) - labels.begin()];
      if (first != length) {
        refuse("operand {} repeats '{}' on axes of lengths {} and {}", n, spell(label), first,
               length);
      }
      int64_t& known = result.lengths[label];
      if (known == 1) known = length;
      if (length != 1 && length != known) {
        refuse("'{}' has length {} in operand {}, but {} in an earlier one", spell(label), length,
               n, known);
      }
    }
  }

  Word implicit_output() const {
    Word word{{}, 0};
    for (int label = kMaxNdim; label < kLabels; ++label) {
      if (uses_[label] == 1) word.letters.push_back(label);
    }
    return word;
  }

  Dims label_output(const Word& word) const {
    if (covered_ > 0 && !word.ellipsis) refuse("the output needs the `...` of the operands");
    for (const int64_t label : word.letters) {
      if (uses_[label] == 0) refuse("the output's '{}' is in no operand", spell(label));
      if (std::count(word.letters.begin(), word.letters.end(), label) > 1) {
        refuse("the output repeats '{}'", spell(label));
      }
    }
    return word.labels(covered_);
  }

  std::string_view text_;
  const std::vector<Array>& operands_;
  size_t position_ = 0;
  int covered_ = 0;  // by the longest ellipsis
  std::array<int, kLabels> uses_{};
};

}  // namespace

Subscripts::Subscripts(std::string_view text, const std::vector<Array>& operands) {
  Parser(text, operands).parse(*this);
}

}  // namespace clarray::linalg
