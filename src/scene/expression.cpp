#include "scene/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <cmath>
#include <numbers>
#include <string_view>
#include <vector>

#include "scree/error.hpp"

namespace scree {
namespace {

/// muParser's own limit.
constexpr std::size_t longest_formula = 19'999;

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

/// muParser would let "t = 1" write to the time.
bool has_assignment(std::string_view formula) {
  for (std::size_t i = 0; i < formula.size(); ++i) {
    const std::string_view pair = formula.substr(i, 2);
    if (pair == "==" || pair == "<=" || pair == ">=" || pair == "!=") {
      ++i;
    } else if (formula[i] == '=') {
      return true;
    }
  }
  return false;
}

/// muParser reads "1 < t < 2" as "(1 < t) < 2", which always holds.
bool has_chained_comparison(std::string_view formula) {
  std::vector<bool> has_compared{false};  // In each open bracket.
  char last = ' ';
  for (const char letter : formula) {
    if (letter == '(') {
      has_compared.push_back(false);
    } else if (letter == ')' && has_compared.size() > 1) {
      has_compared.pop_back();
    } else if (is_among(letter, "&|?:,")) {
      has_compared.back() = false;
    } else if (is_among(letter, "<>=!") && !is_among(last, "<>=!")) {
      if (has_compared.back()) {
        return true;
      }
      has_compared.back() = true;
    }
    last = letter;
  }
  return false;
}

/// muParser knows a function only if its bracket follows at once.
std::string without_spaces_before_brackets(std::string_view formula) {
  std::string joined;
  for (const char letter : formula) {
    if (letter == '(') {
      joined.erase(joined.find_last_not_of(" \t") + 1);
    }
    joined += letter;
  }
  return joined;
}

}  // namespace

/// Stays at one address, as the parser points to `time`.
struct Expression::Formula {
  std::string text;
  std::string where;
  double time = 0;
  mu::Parser parser;
};

Expression Expression::parse(const std::string& formula, const std::string& where) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("{}: the formula \"{}\" {}", where, formula, cause));
  };
  if (formula.size() > longest_formula) {
    throw InputError(fmt::format("{}: the formula has {} characters, and the limit is {}", where,
                                 formula.size(), longest_formula));
  }
  if (has_assignment(formula)) {
    throw refusal("assigns a value; write only the right-hand side, and compare with ==");
  }
  if (has_chained_comparison(formula)) {
    throw refusal("chains comparisons; join them with &&, as in 1 < t && t < 2");
  }
  auto parsed = std::make_shared<Formula>();
  parsed->text = formula;
  parsed->where = where;
  Expression result;
  try {
    mu::Parser& parser = parsed->parser;
    parser.ClearConst();
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineVar("t", &parsed->time);
    // Its optimiser would cut constants to integers in && and ||.
    parser.EnableOptimizer(formula.find_first_of("&|") == std::string::npos);
    parser.SetExpr(without_spaces_before_brackets(formula));
    result.constant_ = parser.Eval();
    if (parser.GetNumResults() != 1) {
      throw refusal("is a list; give one value, with a point for decimals");
    }
    if (!parser.GetUsedVar().empty()) {
      result.formula_ = parsed;
    }
  } catch (const mu::Parser::exception_type& error) {
    throw refusal(fmt::format("cannot be read ({}); it may use t, pi and functions such as sin and sqrt",
                              error.GetMsg()));
  }
  if (result.is_constant() && !std::isfinite(result.constant_)) {
    throw refusal("has no finite value");
  }
  return result;
}

Expression Expression::line(double time, double value, double slope) {
  Expression line(value);
  line.slope_ = slope;
  line.since_ = time;
  return line;
}

double Expression::unchecked_at(double time) const {
  if (formula_ == nullptr) {
    return is_constant() ? constant_ : constant_ + slope_ * (time - since_);
  }
  formula_->time = time;
  return formula_->parser.Eval();
}

double Expression::at(double time) const {
  const double value = unchecked_at(time);
  if (formula_ != nullptr && !std::isfinite(value)) {
    throw Error(
        fmt::format("{}: the formula {} has no finite value at t = {:g}", formula_->where, text(), time));
  }
  return value;
}

double Expression::around(double time, double step) const {
  for (const double moment : {time, time - 0.5 * step}) {
    if (const double value = unchecked_at(moment); std::isfinite(value)) {
      return value;
    }
  }
  return unchecked_at(time + 0.5 * step);
}

double Expression::rise(double earlier, double time) const {
  const double before = unchecked_at(earlier);
  return std::isfinite(before) ? at(time) - before : 0;
}

std::string Expression::text() const {
  if (slope_ != 0) {
    return fmt::format(R"x("{} + {} * (t - {})")x", constant_, slope_, since_);
  }
  return is_constant() ? fmt::format("{}", constant_ + 0.0) : '"' + formula_->text + '"';
}

std::string VectorExpression::text() const {
  return fmt::format("[{}, {}, {}]", components[0].text(), components[1].text(), components[2].text());
}

}  // namespace scree
