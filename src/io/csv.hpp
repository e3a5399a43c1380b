#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scree {

/// A name as a CSV cell: quoted where needed, and never a formula to a spreadsheet.
std::string csv_text(std::string_view name);

/// The cells of a record, with their quotes left on.
std::vector<std::string> split_csv_record(std::string_view record);

}  // namespace scree
