#include "io/shared_text.hpp"

#include "io/files.hpp"
#include "parallel/shared_bytes.hpp"

namespace scree {
namespace {

constexpr std::size_t piece_bytes = 4U << 20U;

/// Makes the text twice, first only to measure it, so that a rank never holds more than a piece.
void write_sections(SharedBytes& output, const Communicator& ranks, const std::vector<TextSource>& sections) {
  std::uint64_t section_start = 0;
  std::string piece;
  for (const TextSource& section : sections) {
    std::uint64_t length = 0;
    section([&](std::string_view text) { length += text.size(); });
    std::uint64_t offset = section_start + ranks.sum_over_lower_ranks(length);
    section_start += ranks.sum(length);
    const auto flush = [&] {
      output.write(offset, piece);
      offset += piece.size();
      piece.clear();
    };
    section([&](std::string_view text) {
      if (piece.append(text).size() >= piece_bytes) {
        flush();
      }
    });
    flush();
  }
}

}  // namespace

void write_shared_text(const std::filesystem::path& file, const Communicator& ranks,
                       const std::map<std::string, std::string>& io_hints,
                       const std::vector<TextSource>& sections) {
  ranks.on_root([&] {
    OutputFile output(partial_path(file), OutputFile::Mode::replace);
    for (std::size_t i = 0; ranks.size() == 1 && i < sections.size(); ++i) {
      sections[i]([&](std::string_view text) { output.write(text); });
    }
    output.flush();
  });
  if (ranks.size() > 1) {
    SharedBytes output(partial_path(file).string(), ranks, IoHints(io_hints));
    write_sections(output, ranks, sections);
    output.close();
  }
  ranks.on_root([&] { publish(file); });
}

}  // namespace scree
