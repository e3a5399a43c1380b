#include "io/packing.hpp"

#include "io/packing_formats.hpp"

namespace scree {
namespace {

using FormatReader = PackingFile (*)(LineReader&, PackingShare&);

/// Both LAMMPS formats show themselves near the top; whatever does not is tried as a table.
FormatReader detect_format(const std::filesystem::path& file) {
  constexpr int lines_to_search = 100;
  LineReader lines(file);
  Cells words;
  for (int searched = 0; searched < lines_to_search && next_words(lines, words); ++searched) {
    if (words.front() == "ITEM:") {
      return read_lammps_dump;
    }
    const std::string last = lower_case(words.back());
    const bool counts_atoms = words.size() == 2 && parse_number(words.front()).has_value();
    // The first line of either a data file or a table may be a title, which can say anything.
    if (lines.number() > 1 && (last == "xhi" || (last == "atoms" && (counts_atoms || words.size() == 1)))) {
      return read_lammps_data;
    }
  }
  return read_sphere_table;
}

}  // namespace

PackingFile read_packing(const std::filesystem::path& file, int share, int shares) {
  const FormatReader read = detect_format(file);
  LineReader lines(file);
  PackingShare kept(lines, share, shares);
  return read(lines, kept);
}

}  // namespace scree
