#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace scree {

/// Streams the lines of a text file: gzipped or not, UTF-8 or UTF-16 with a byte-order mark, and with LF,
/// CRLF or CR line ends. Every fault is an InputError.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& file);

  /// Moves to the next line; false at the end of the file.
  bool next();

  /// Without its line end. Valid until next().
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::uint64_t number() const { return number_; }

  /// False for a last line that the file ends in the middle of.
  [[nodiscard]] bool line_is_ended() const { return line_is_ended_; }

  [[noreturn]] void fail(std::string_view cause) const { fail_at(number_, cause); }
  [[noreturn]] void fail_at(std::uint64_t line, std::string_view cause) const;

 private:
  enum class Encoding { unknown, bytes, utf16_little, utf16_big };
  struct Closer {
    void operator()(gzFile_s* file) const;
  };

  std::string read_block();
  void decode(std::string& block);
  void unify_line_ends(std::string& block);

  std::string name_;
  std::unique_ptr<gzFile_s, Closer> file_;
  Encoding encoding_ = Encoding::unknown;
  bool after_return_ = false;  ///< The last block ended in CR, so an LF that starts the next belongs to it.
  std::string buffer_;
  std::size_t start_ = 0;
  std::string_view line_;
  std::uint64_t number_ = 0;
  bool line_is_ended_ = true;
};

}  // namespace scree
