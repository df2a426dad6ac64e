#include <set>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {

void Translator::translate(const Statements& statements) {
  for (const Statement* item : statements) statement(*item);
}

void Translator::translate_element(const Statements& statements) {
  const Scope scope(*this);
  frame_.is_in_element = true;
  out_.open("do");
  translate(statements);
  out_.close(" while (0);");
  frame_.is_in_element = false;
}

std::string Translator::translate_value(const Expression& expression, Dtype dtype) {
  return bare(convert(out_, evaluate(expression), dtype));
}

void Translator::statement(const Statement& item) {
  const NestingGuard guard(depth_, item.where);
  out_.where = item.where;
  count_operations(1);
  switch (item.kind) {
    case Statement::kBlock:
      out_.open("");
      nested(item);
      return out_.close();
    case Statement::kExpression:
      return out_.line(discard(*item.expression) + ';');
    case Statement::kVariables:
      for (const Declarator& declarator : item.declarators) declare_variable(declarator);
      return;
    case Statement::kAliases:
      for (const Declarator& alias : item.declarators) {
        if (alias.type.is_reference)
          fail_at(alias.where, "aliases of references are not supported");
        declare(alias.name, resolve(alias.type));
      }
      return;
    case Statement::kStaticAssert:
      if (constant_of(*item.expression, Dtype::kBool).is_zero()) out_.fail("static_assert failed");
      return;
    case Statement::kIf:
    case Statement::kIfConstexpr:
      return if_chain(item);
    case Statement::kLoop:
      loops_ = true;
      return loop(item);
    case Statement::kDo:
      loops_ = true;
      return do_loop(item);
    case Statement::kSwitch:
      return switch_on(item);
    case Statement::kBreak:
    case Statement::kContinue:
      return jump(item);
    case Statement::kReturn:
      return return_from(item);
    case Statement::kCase:
    case Statement::kFunction:  // only the preamble has these
      out_.fail("a label must stand directly in the block of a switch");
  }
}

// The body of a branch or loop, whose braces the caller writes.
void Translator::nested(const Statement& body) {
  const Scope scope(*this);
  body.kind == Statement::kBlock ? translate(body.statements) : statement(body);
}

void Translator::if_chain(const Statement& first) {
  OutputFlow::Outputs assigned_by_all = ~OutputFlow::Outputs{0};
  bool is_first = true;
  const auto write_branch = [&](const std::string& header, const Statement& body) {
    const OutputFlow::Outputs before = out_.function.flow.assigned;
    out_.open(std::exchange(is_first, false) ? header : "else " + header);
    nested(body);
    out_.close();
    assigned_by_all &= std::exchange(out_.function.flow.assigned, before);
  };

  const Statement* rest = &first;
  while (rest && (rest->kind == Statement::kIf || rest->kind == Statement::kIfConstexpr)) {
    if (rest->kind == Statement::kIf) {
      write_branch(fmt::format("if ({})", bare(test(*rest->expression))), *rest->body);
    } else if (!constant_of(*rest->expression, Dtype::kBool).is_zero()) {
      rest = rest->body;
      break;
    }
    rest = rest->otherwise;
  }
  if (rest) write_branch("", *rest);
  out_.function.flow.assigned =
      rest ? assigned_by_all : out_.function.flow.assigned & assigned_by_all;
}

// What opens a `for` goes in a block of its own, since it may declare several types.
void Translator::loop(const Statement& item) {
  const Scope scope(*this);
  if (item.setup) {
    out_.open("");
    statement(*item.setup);
  }
  const std::string condition = item.expression ? bare(test(*item.expression)) : "";
  const OutputFlow::Outputs before = out_.function.flow.assigned;
  out_.open(fmt::format("for (; {}; {})", condition, item.step ? discard(*item.step) : ""));
  out_.function.flow.assigned = before;
  ++frame_.loops;
  nested(*item.body);
  --frame_.loops;
  out_.function.flow.assigned = before;
  out_.close();
  if (item.setup) out_.close();
}

void Translator::do_loop(const Statement& item) {
  const OutputFlow::Outputs before = out_.function.flow.assigned;
  out_.open("do");
  ++frame_.loops;
  nested(*item.body);
  --frame_.loops;
  out_.function.flow.assigned = before;
  out_.close(fmt::format(" while ({});", bare(test(*item.expression))));
  out_.function.flow.assigned = before;
}

void Translator::switch_on(const Statement& item) {
  const Value subject = read(out_, evaluate(*item.expression));
  if (!subject.type.is_integral())
    out_.fail("switch takes an integer, not '{}'", describe(subject.type));
  if (item.body->kind != Statement::kBlock) fail_at(item.body->where, "switch needs a block");
  const Dtype dtype = promoted(subject.type.dtype);
  out_.open(fmt::format("switch ({})", convert(out_, subject, dtype).code));

  const Scope scope(*this);
  const OutputFlow::Outputs before = out_.function.flow.assigned;
  std::set<std::string> labels;
  bool has_initialized = false;
  ++frame_.switches;
  for (const Statement* inner : item.body->statements) {
    if (inner->kind != Statement::kCase) {
      statement(*inner);
      for (const Declarator& declarator : inner->declarators) {
        const Value* declared = std::get_if<Value>(scope.find(declarator.name));
        has_initialized |= declared && (declarator.initializer || declared->type.is_pointer());
      }
      continue;
    }
    const std::string label =
        inner->expression ? "case " + out_.literal(constant_of(*inner->expression, dtype)).code
                          : "default";
    if (!labels.insert(label).second) fail_at(inner->where, "this label is already in the switch");
    if (has_initialized) {
      fail_at(inner->where, "this label jumps past a variable's initializer; put that in braces");
    }
    out_.line(label + ":;");
    out_.function.flow.assigned = before;
  }
  --frame_.switches;
  out_.function.flow.assigned = before;
  out_.close();
}

void Translator::jump(const Statement& item) {
  const bool is_break = item.kind == Statement::kBreak;
  if (frame_.loops > 0 || (is_break && frame_.switches > 0)) {
    out_.function.flow.jump();
  } else if (frame_.is_in_element) {
    out_.function.flow.end_element();
  } else {
    out_.fail("there is no loop here to {}", is_break ? "break" : "continue");
  }
  out_.line(is_break ? "break;" : "continue;");
}

void Translator::return_from(const Statement& item) {
  const Value value = item.expression ? read(out_, evaluate(*item.expression)) : Value{};
  if (!frame_.result) {
    const TypeName* written = frame_.overload ? &frame_.overload->function->result : nullptr;
    frame_.result = written ? with_space_of(resolve(*written, &value), value) : Type{};
  }
  out_.where = item.where;
  if (frame_.result->form != Type::kVoid) {
    if (!item.expression) out_.fail("this function must return a value");
    out_.line(fmt::format("return {};", bare(convert(out_, value, *frame_.result))));
  } else if (value.type.form == Type::kVoid) {
    out_.line(item.expression ? value.code + "; return;" : "return;");
  } else {
    out_.fail("no value can be returned here");
  }
  out_.function.flow.end_element();
}

}  // namespace clarray::dialect
