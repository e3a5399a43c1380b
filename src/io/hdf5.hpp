#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/row_range.hpp"
#include "scree/error.hpp"

namespace scree {

/// Thrown on the one rank where a call failed. It says what and why, but leaves the file to the caller.
class Hdf5Error : public Error {
 public:
  using Error::Error;

  [[nodiscard]] Error in(const std::filesystem::path& file) const {
    return Error(file.string() + ": " + what());
  }
};

enum class Element { int8, uint8, int32, uint32, uint64, float32, float64 };

/// What each row of a dataset holds. A width of 1 makes the dataset one-dimensional.
struct RowType {
  Element element = Element::float64;
  std::size_t width = 1;

  [[nodiscard]] std::size_t bytes() const;
};

/// Owns an HDF5 identifier of any kind.
class Hdf5Handle {
 public:
  Hdf5Handle() = default;
  /// Throws Hdf5Error, saying that it cannot do `action`, if `id` reports a failure.
  Hdf5Handle(std::int64_t id, const std::string& action);
  ~Hdf5Handle();
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(other.release()) {}
  Hdf5Handle& operator=(Hdf5Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }

  [[nodiscard]] std::int64_t id() const { return id_; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_ = -1;
};

class Hdf5Dataset {
 public:
  Hdf5Dataset(Hdf5Handle handle, std::string name, RowType type)
      : handle_(std::move(handle)), name_(std::move(name)), type_(type) {}

  [[nodiscard]] std::uint64_t rows() const;
  /// Where in the file its rows begin. They follow one another with nothing between.
  [[nodiscard]] std::uint64_t address() const;
  void write(RowRange rows, const std::byte* values) const;
  void read(RowRange rows, std::byte* values) const;

 private:
  Hdf5Handle handle_;
  std::string name_;
  RowType type_;
};

/// Belongs to one rank.
class Hdf5File {
 public:
  /// Every dataset will begin at a multiple of `alignment`.
  static Hdf5File create(const std::filesystem::path& file, std::size_t alignment = 1);
  static Hdf5File open_to_read(const std::filesystem::path& file);

  /// Also makes the groups on the way to `name`.
  [[nodiscard]] Hdf5Dataset create_dataset(const std::string& name, RowType type, std::uint64_t rows) const;
  /// Throws unless it is stored with exactly this type.
  [[nodiscard]] Hdf5Dataset open_dataset(const std::string& name, RowType type) const;
  void write_strings(const std::string& name, const std::vector<std::string>& strings) const;

  /// Attributes of `object`, which is "/" for the file itself.
  [[nodiscard]] bool has_attribute(const std::string& object, const std::string& name) const;
  void set_count(const std::string& object, const std::string& name, std::uint64_t value) const;
  void set_real(const std::string& object, const std::string& name, double value) const;
  [[nodiscard]] std::uint64_t count(const std::string& object, const std::string& name) const;
  [[nodiscard]] double real(const std::string& object, const std::string& name) const;

  [[nodiscard]] std::int64_t id() const { return handle_.id(); }

  /// Unlike the destructor, reports failure.
  void close();

 private:
  explicit Hdf5File(Hdf5Handle handle) : handle_(std::move(handle)) {}

  Hdf5Handle handle_;
};

}  // namespace scree
