#pragma once

#include <mpi.h>

#include <cstddef>
#include <map>
#include <string>

namespace scree {

/// A datatype of `size` bytes. A reduction never splits an item of it.
class ItemType {
 public:
  explicit ItemType(std::size_t size);
  ~ItemType();
  ItemType(const ItemType&) = delete;
  ItemType& operator=(const ItemType&) = delete;

  [[nodiscard]] MPI_Datatype native() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

/// Hints for MPI-IO.
class IoHints {
 public:
  explicit IoHints(const std::map<std::string, std::string>& hints);
  ~IoHints();
  IoHints(const IoHints&) = delete;
  IoHints& operator=(const IoHints&) = delete;

  [[nodiscard]] MPI_Info native() const { return info_; }

 private:
  MPI_Info info_ = MPI_INFO_NULL;
};

}  // namespace scree
