#include "io/csv.hpp"

namespace scree {

std::string csv_text(std::string_view name) {
  const std::size_t quotes = name.find_first_of(",\"\r\n") == std::string_view::npos ? 0 : 1;
  std::string cell(quotes, '"');
  if (name.find_first_of("=+-@\t\r") == 0) {
    cell += '\'';
  }
  for (const char letter : name) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell.append(quotes, '"');
}

std::vector<std::string> split_csv_record(std::string_view record) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : record) {
    quoted = quoted != (letter == '"');
    if (letter == ',' && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  return cells;
}

}  // namespace scree
