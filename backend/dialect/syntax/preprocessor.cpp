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
                                       "#define __CUDA_ARCH__ 600\n"};

std::string_view macro_name(const Token& directive, const Tokens& operands) {
  if (operands.empty() || operands[0].kind != Token::kName) {
    fail_at(directive.where, "#{} needs the name of a macro", directive.text);
  }
  return operands[0].text;
}

Token number_token(bool value, Location where) {
  return {Token::kNumber, value ? "1" : "0", where};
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

Preprocessor::Preprocessor() { run(kPredefinedMacros); }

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
      run_directive(line[1], Tokens(line + 2, end));
    }
    line = end;
  }
  if (!conditionals_.empty()) fail_at(conditionals_.back().where, "this #if has no #endif");
  expand_text();
  output.push_back(tokens.back());
  return output;
}

void Preprocessor::run_directive(const Token& directive, const Tokens& operands) {
  const std::string_view name = directive.text;
  if (is_among(name, "if ifdef ifndef elif else endif")) {
    run_conditional(directive, operands);
  } else if (!is_active() || is_among(name, "pragma warning line")) {
    return;
  } else if (name == "define") {
    macro_name(directive, operands);
    macros_.define(operands);
  } else if (name == "undef") {
    macros_.undefine(macro_name(directive, operands));
  } else if (name == "error") {
    std::string message = "#error";
    for (const Token& token : operands) message.append(token.follows_space, ' ').append(token.text);
    throw_compile_error(directive.where, message);
  } else if (name == "include") {
    fail_at(directive.where,
            "#include is not supported; the math functions and their constants need no header");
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
    if (token.kind == Token::kName) token = number_token(token.text == "true", token.where);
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
