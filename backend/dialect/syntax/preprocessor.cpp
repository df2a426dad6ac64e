#include "dialect/syntax/preprocessor.h"

#include "dialect/syntax/constant.h"
#include "dialect/syntax/parser.h"

namespace clarray::dialect {
namespace {

// Architecture 600 is the first with atomicAdd on doubles, so source that brings its own for
// older GPUs leaves it out.
constexpr Section kPredefinedMacros = {"", "predefined macros",
                                       "#define __cplusplus 201703L\n"
                                       "#define __CUDACC__ 1\n"
                                       "#define __CUDACC_RTC__ 1\n"
                                       "#define __CUDA_ARCH__ 600\n"
                                       "#define _Pragma(text)\n"};

constexpr Section kEmptyAssert = {"", "predefined macros", "assert(...) ((void)0)"};

// What these declare is built in, as far as it can be translated. No file is ever read.
constexpr std::string_view kBuiltInHeaders =
    "assert.h float.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h "
    "algorithm cassert cfloat climits cmath complex cstddef cstdint cstdio cstdlib cstring limits "
    "type_traits utility cuda.h cuda_fp16.h cuda_runtime.h cuda_runtime_api.h cuComplex.h "
    "device_functions.h device_launch_parameters.h math_constants.h math_functions.h "
    "vector_functions.h vector_types.h thrust/complex.h cupy/atomics.cuh cupy/carray.cuh "
    "cupy/complex.cuh cupy/float16.cuh cupy/math_constants.h";

void check_header(const Token& directive, const Tokens& operands) {
  std::string written;
  for (const Token& token : operands) written += token.text;
  if (written.size() < 3) fail_at(directive.where, "#include needs the name of a header");
  std::string_view header = std::string_view(written).substr(1, written.size() - 2);
  if (constexpr std::string_view kFolder = "cuda/std/"; starts_with(header, kFolder)) {
    header.remove_prefix(kFolder.size());
  }
  if (is_among(header, kBuiltInHeaders)) return;
  fail_at(directive.where,
          "#include {} is not supported: only the usual headers are built in, and no file is "
          "read; put its text in the source",
          written);
}

std::string_view macro_name(const Token& directive, const Tokens& operands) {
  if (operands.empty() || operands[0].kind != Token::kName) {
    fail_at(directive.where, "#{} needs the name of a macro", directive.text);
  }
  return operands[0].text;
}

Token number_token(bool value, Location where) {
  return {Token::kNumber, value ? "1" : "0", where};
}

// INT_MAX and its kin are built in as constants. A condition must not take them for 0.
bool is_integer_limit(std::string_view name) {
  const size_t end = std::min(name.find('_'), name.size());
  if (!is_among(name.substr(end), "_MAX _MIN _BIT")) return false;
  name = name.substr(0, end);
  if (starts_with(name, "U")) name.remove_prefix(1);
  return is_among(name, "CHAR SHRT INT LONG LLONG SIZE INT8 INT16 INT32 INT64");
}

// Conditions are computed in 64 bits.
Constant widened(Constant value) {
  return integer_constant(value.dtype == Dtype::kUInt64 ? value.dtype : Dtype::kInt64,
                          value.integer);
}

Constant evaluate(const Expression& expression, int& depth) {
  const NestingGuard guard(depth, expression.where);
  const auto operand = [&](size_t k) { return evaluate(*expression.operands[k], depth); };
  const auto truth = [](bool value) { return integer_constant(Dtype::kInt64, value); };
  const std::string_view op = expression.text;

  if (expression.kind == Expression::kLiteral) {
    const Constant value = read_literal(op, expression.where);
    if (is_float(value.dtype)) fail_at(expression.where, "#if takes only integers");
    const bool is_unsigned = op.find_first_of("uU") != op.npos && op[0] != '\'';
    return is_unsigned ? integer_constant(Dtype::kUInt64, value.integer) : widened(value);
  }
  if (expression.kind == Expression::kName) {
    fail_at(expression.where, "'{}' is not a macro here, so #if cannot use it",
            expression.name->last().text);
  }
  if (expression.kind == Expression::kConditional) return operand(operand(0).is_zero() ? 2 : 1);
  if (expression.kind == Expression::kPrefix && is_among(op, "+ - ~ !")) {
    return widened(fold(op, operand(0)));
  }
  if (expression.kind != Expression::kBinary || op == ",") {
    fail_at(expression.where, "#if cannot use '{}'", op);
  }
  if (op == "&&") return truth(!operand(0).is_zero() && !operand(1).is_zero());
  if (op == "||") return truth(!operand(0).is_zero() || !operand(1).is_zero());
  Constant left = operand(0);
  Constant right = operand(1);
  if (is_among(op, "/ %") && right.is_zero()) fail_at(expression.where, "division by zero in #if");
  if (!is_shift(op)) left.dtype = right.dtype = common_dtype(left.dtype, right.dtype);
  return widened(fold(op, left, right));
}

}  // namespace

Preprocessor::Preprocessor() : Preprocessor(kPredefinedMacros) {}

Tokens Preprocessor::run(const Section& section) {
  const Tokens tokens = tokenize(section, pool_);
  Tokens output;
  Tokens text;  // since the last directive
  const auto expand_text = [&] {
    const Tokens expanded = macros_.expand(std::exchange(text, {}));
    output.insert(output.end(), expanded.begin(), expanded.end());
  };

  for (auto line = tokens.begin(); line->kind != Token::kEnd;) {
    auto end = line + 1;
    while (!end->starts_line) ++end;
    if (line->text != "#") {
      if (is_active()) text.insert(text.end(), line, end);
    } else if (end - line > 1) {
      expand_text();
      const Tokens operands(line + 2, end);
      if (line[1].text == "pragma" && is_active()) pass_pragma(line[1], operands, output);
      run_directive(line[1], operands);
    }
    line = end;
  }
  if (!conditionals_.empty()) fail_at(conditionals_.back().where, "this #if has no #endif");
  expand_text();
  output.push_back(tokens.back());
  return output;
}

void Preprocessor::pass_pragma(const Token& directive, const Tokens& operands, Tokens& output) {
  if (operands.empty() || !is_among(operands[0].text, "unroll pack OPENCL")) return;
  Token bracket = directive;
  bracket.kind = Token::kPragma;
  bracket.text = "#pragma";
  output.push_back(bracket);
  output.push_back(operands[0]);
  const Tokens rest(operands.begin() + 1, operands.end());
  for (const Token& token : operands[0].text == "unroll" ? macros_.expand(rest) : rest) {
    output.push_back(token);
  }
  bracket.kind = Token::kPragmaEnd;
  bracket.text = "the end of the line";
  output.push_back(bracket);
}

void Preprocessor::run_directive(const Token& directive, const Tokens& operands) {
  const std::string_view name = directive.text;
  if (is_among(name, "if ifdef ifndef elif else endif")) {
    run_conditional(directive, operands);
  } else if (!is_active() || is_among(name, "pragma warning line")) {
    return;
  } else if (name == "define") {
    if (macro_name(directive, operands) == "NDEBUG" && !is_defined("assert")) {
      const Tokens line = tokenize(kEmptyAssert, pool_);
      macros_.define({line.begin(), line.end() - 1});
    }
    macros_.define(operands);
  } else if (name == "undef") {
    const std::string_view macro = macro_name(directive, operands);
    if (macro == "NDEBUG" && is_defined(macro)) macros_.undefine("assert");
    macros_.undefine(macro);
  } else if (name == "error") {
    std::string message = "#error";
    for (const Token& token : operands) message.append(token.follows_space, ' ').append(token.text);
    throw_compile_error(directive.where, message);
  } else if (name == "include") {
    check_header(directive, operands);
  } else {
    fail_at(directive.where, "unknown directive #{}", name);
  }
}

void Preprocessor::run_conditional(const Token& directive, const Tokens& operands) {
  const std::string_view name = directive.text;
  if (starts_with(name, "if")) {
    conditionals_.push_back({directive.where, /*is_active=*/false, /*is_settled=*/!is_active()});
  }
  if (conditionals_.empty()) fail_at(directive.where, "#{} without #if", name);
  if (name == "endif") return conditionals_.pop_back();

  Conditional& conditional = conditionals_.back();
  if (conditional.has_else) fail_at(directive.where, "#{} after #else", name);
  conditional.has_else = name == "else";
  conditional.is_active =
      !conditional.is_settled && (conditional.has_else || holds(directive, operands));
  conditional.is_settled |= conditional.is_active;
}

bool Preprocessor::holds(const Token& directive, const Tokens& operands) {
  if (is_among(directive.text, "ifdef ifndef")) {
    return macros_.is_defined(macro_name(directive, operands)) == (directive.text == "ifdef");
  }
  Tokens tokens = macros_.expand(replace_defined(operands));
  for (Token& token : tokens) {
    if (token.text == "defined") fail_at(token.where, "'defined' cannot come from a macro");
    if (token.kind == Token::kName && !is_integer_limit(token.text))
      token = number_token(token.text == "true", token.where);
  }
  tokens.push_back({Token::kEnd, "", directive.where});
  Parser parser;
  int depth = 0;
  return !evaluate(parser.parse_expression(std::move(tokens)), depth).is_zero();
}

Tokens Preprocessor::replace_defined(const Tokens& tokens) const {
  Tokens output;
  for (size_t k = 0; k < tokens.size(); ++k) {
    if (tokens[k].text != "defined") {
      output.push_back(tokens[k]);
      continue;
    }
    const bool parenthesized = k + 1 < tokens.size() && tokens[k + 1].text == "(";
    const size_t name = k + 1 + parenthesized;
    const size_t last = name + parenthesized;
    if (last >= tokens.size() || tokens[name].kind != Token::kName ||
        (parenthesized && tokens[last].text != ")")) {
      fail_at(tokens[k].where, "'defined' needs the name of a macro");
    }
    output.push_back(number_token(macros_.is_defined(tokens[name].text), tokens[k].where));
    k = last;
  }
  return output;
}

}  // namespace clarray::dialect
