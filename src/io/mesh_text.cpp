#include <fmt/core.h>

#include <charconv>

#include "io/mesh_formats.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

/// Only names and comments can hold anything but ASCII, and neither is used.
std::string decoded(std::string_view bytes) {
  const bool little_endian = bytes.starts_with("\xff\xfe");
  if (!little_endian && !bytes.starts_with("\xfe\xff")) {
    return std::string(bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0));
  }
  std::string text;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    text += bytes[little_endian ? at + 1 : at] == '\0' ? bytes[little_endian ? at : at + 1] : '?';
  }
  return text;
}

}  // namespace

MeshText::MeshText(std::string_view bytes, std::string file_name)
    : text_(decoded(bytes)), file_name_(std::move(file_name)) {}

bool MeshText::next_line() {
  // The last is the end-of-file mark of old DOS tools.
  constexpr std::string_view blanks = " \t\f\v\x1a";
  words_.clear();
  bool continues = false;
  while ((words_.empty() || continues) && position_ < text_.size()) {
    const std::size_t end = std::min(text_.find_first_of("\r\n", position_), text_.size());
    std::string_view line = std::string_view(text_).substr(position_, end - position_);
    position_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++line_;
    line = line.substr(0, line.find('#'));
    for (std::size_t start = line.find_first_not_of(blanks); start != std::string_view::npos;) {
      const std::size_t stop = line.find_first_of(blanks, start);
      words_.push_back(line.substr(start, stop - start));
      start = line.find_first_not_of(blanks, stop);
    }
    continues = !words_.empty() && words_.back() == "\\";
    if (continues) {
      words_.pop_back();
    }
  }
  return !words_.empty();
}

bool MeshText::starts_with(std::string_view keyword) const { return lower_case(words_.front()) == keyword; }

Vec3 MeshText::point() const {
  if (words_.size() < 4) {
    fail(fmt::format("a vertex needs three coordinates, but this has {}; is the file cut short?",
                     words_.size() - 1));
  }
  Vec3 result;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string_view word = words_[axis + 1];
    const char* const end = word.data() + word.size();
    const auto [stop, error] =
        std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, result[axis]);
    if (error != std::errc{} || stop != end || !std::isfinite(result[axis])) {
      fail(fmt::format("the coordinate \"{:.40}\" is not a finite number{}", word,
                       word.find(',') == std::string_view::npos ? "" : "; write decimals with a point"));
    }
  }
  return result;
}

void MeshText::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}:{}: {}", file_name_, line_, problem));
}

}  // namespace scree
