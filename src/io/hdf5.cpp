#include "io/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <string_view>

namespace scree {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);
static_assert(std::endian::native == std::endian::little, "memory and files share their element types");

/// When HDF5 fails to close an object it frees it, yet keeps it listed, and would crash on it at shutdown.
bool can_shut_down = true;

// Before main, because HDF5 ties its shutdown to MPI_Finalize if MPI has started first.
[[maybe_unused]] const int shutdown_is_ours = []() noexcept {
  H5dont_atexit();
  H5open();
  return std::atexit([] {
    if (can_shut_down) {
      H5close();
    }
  });
}();

/// The innermost entry of HDF5's error stack, cut down to the system's message if it quotes one.
std::string failure_reason() {
  std::string reason;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* entry, void* result) -> herr_t {
    if (depth == 0 && entry->desc != nullptr) {
      *static_cast<std::string*>(result) = entry->desc;
    }
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
  constexpr std::string_view quote = "error message = '";
  if (const std::size_t found = reason.find(quote); found != std::string::npos) {
    const std::size_t start = found + quote.size();
    return reason.substr(start, reason.find('\'', start) - start);
  }
  return reason;
}

template <class Status>
Status checked(Status status, const std::string& action) {
  if (status < 0) {
    throw Hdf5Error(fmt::format("cannot {} ({})", action, failure_reason()));
  }
  return status;
}

hid_t type_of(Element element) {
  const std::array types{H5T_STD_I8LE,  H5T_STD_U8LE,   H5T_STD_I32LE, H5T_STD_U32LE,
                         H5T_STD_U64LE, H5T_IEEE_F32LE, H5T_IEEE_F64LE};
  return types.at(static_cast<std::size_t>(element));
}

Hdf5Handle property_list(hid_t kind) { return {H5Pcreate(kind), "make a property list"}; }

Hdf5Handle file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Hdf5Handle access = property_list(H5P_FILE_ACCESS);
  // The 1.8 layout is the oldest that checksums its own structure.
  checked(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18), "choose the file layout");
  // A write that waited in this buffer would fail in a destructor, unseen.
  checked(H5Pset_sieve_buf_size(access.id(), 0), "turn off buffering");
#if H5_VERSION_GE(1, 10, 7)
  // HDF5 never changes a file once it has its name, and many cluster file systems refuse locks.
  checked(H5Pset_file_locking(access.id(), false, true), "turn off file locking");
#endif
  return access;
}

Hdf5Handle space_for(std::uint64_t rows, std::size_t width) {
  const std::array<hsize_t, 2> shape{rows, width};
  return {H5Screate_simple(width == 1 ? 1 : 2, shape.data(), nullptr), "make a dataspace"};
}

Hdf5Handle space_of(const Hdf5Handle& dataset) { return {H5Dget_space(dataset.id()), "read a dataspace"}; }

Hdf5Handle select_rows(const Hdf5Handle& dataset, RowRange rows, std::size_t width) {
  Hdf5Handle space = space_of(dataset);
  const std::array<hsize_t, 2> start{rows.first, 0};
  const std::array<hsize_t, 2> shape{rows.count, width};
  checked(rows.count == 0
              ? H5Sselect_none(space.id())
              : H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr),
          "select rows");
  return space;
}

Hdf5Handle new_dataset(const Hdf5Handle& file, const std::string& name, hid_t type, const Hdf5Handle& space) {
  const Hdf5Handle link = property_list(H5P_LINK_CREATE);
  const Hdf5Handle creation = property_list(H5P_DATASET_CREATE);
  checked(H5Pset_create_intermediate_group(link.id(), 1), "ask for groups");
  checked(H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER), "turn off filling");
  checked(H5Pset_alloc_time(creation.id(), H5D_ALLOC_TIME_EARLY), "ask for an address");
  return {H5Dcreate2(file.id(), name.c_str(), type, space.id(), link.id(), creation.id(), H5P_DEFAULT),
          "create " + name};
}

void write_attribute(const Hdf5Handle& file, const std::string& object, const std::string& name, hid_t type,
                     const void* value) {
  const std::string action = fmt::format("write the {} of {}", name, object);
  const Hdf5Handle space(H5Screate(H5S_SCALAR), action);
  const Hdf5Handle owner(H5Oopen(file.id(), object.c_str(), H5P_DEFAULT), action);
  const Hdf5Handle attribute(H5Acreate2(owner.id(), name.c_str(), type, space.id(), H5P_DEFAULT, H5P_DEFAULT),
                             action);
  checked(H5Awrite(attribute.id(), type, value), action);
}

template <class T>
T read_attribute(const Hdf5Handle& file, const std::string& object, const std::string& name, hid_t type) {
  const std::string action = fmt::format("read the {} of {}", name, object);
  const Hdf5Handle attribute(
      H5Aopen_by_name(file.id(), object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), action);
  const Hdf5Handle space(H5Aget_space(attribute.id()), action);
  if (H5Sget_simple_extent_npoints(space.id()) != 1) {
    throw Hdf5Error(fmt::format("the {} of {} is not one number", name, object));
  }
  T value{};
  checked(H5Aread(attribute.id(), type, &value), action);
  return value;
}

}  // namespace

std::size_t RowType::bytes() const {
  switch (element) {
    case Element::int8:
    case Element::uint8:
      return width;
    case Element::int32:
    case Element::uint32:
    case Element::float32:
      return 4 * width;
    case Element::uint64:
    case Element::float64:
      break;
  }
  return 8 * width;
}

Hdf5Handle::Hdf5Handle(std::int64_t id, const std::string& action) : id_(checked(id, action)) {}

Hdf5Handle::~Hdf5Handle() {
  if (id_ >= 0 && H5Idec_ref(id_) < 0) {
    can_shut_down = false;
  }
}

std::uint64_t Hdf5Dataset::rows() const {
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  checked(H5Sget_simple_extent_dims(space_of(handle_).id(), shape.data(), nullptr), "measure " + name_);
  return shape[0];
}

std::uint64_t Hdf5Dataset::address() const {
  const haddr_t address = rows() == 0 ? 0 : H5Dget_offset(handle_.id());
  checked(address == HADDR_UNDEF ? -1 : 0, "place " + name_);
  return address;
}

void Hdf5Dataset::write(RowRange rows, const std::byte* values) const {
  const Hdf5Handle memory = space_for(rows.count, type_.width);
  const Hdf5Handle stored = select_rows(handle_, rows, type_.width);
  checked(H5Dwrite(handle_.id(), type_of(type_.element), memory.id(), stored.id(), H5P_DEFAULT, values),
          "write " + name_);
}

void Hdf5Dataset::read(RowRange rows, std::byte* values) const {
  const Hdf5Handle memory = space_for(rows.count, type_.width);
  const Hdf5Handle stored = select_rows(handle_, rows, type_.width);
  checked(H5Dread(handle_.id(), type_of(type_.element), memory.id(), stored.id(), H5P_DEFAULT, values),
          "read " + name_);
}

Hdf5File Hdf5File::create(const std::filesystem::path& file, std::size_t alignment) {
  const Hdf5Handle access = file_access();
  checked(H5Pset_alignment(access.id(), 1, alignment), "ask for alignment");
  const hid_t id = H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id());
  can_shut_down = can_shut_down && id >= 0;
  return Hdf5File({id, "create the file"});
}

Hdf5File Hdf5File::open_to_read(const std::filesystem::path& file) {
  const Hdf5Handle access = file_access();
  return Hdf5File({H5Fopen(file.c_str(), H5F_ACC_RDONLY, access.id()), "open the file"});
}

Hdf5Dataset Hdf5File::create_dataset(const std::string& name, RowType type, std::uint64_t rows) const {
  return {new_dataset(handle_, name, type_of(type.element), space_for(rows, type.width)), name, type};
}

Hdf5Dataset Hdf5File::open_dataset(const std::string& name, RowType type) const {
  Hdf5Handle handle(H5Dopen2(handle_.id(), name.c_str(), H5P_DEFAULT), "open " + name);
  const Hdf5Handle stored_type(H5Dget_type(handle.id()), "read the type of " + name);
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  const int dimensions = H5Sget_simple_extent_dims(space_of(handle).id(), shape.data(), nullptr);
  const bool right_width = type.width == 1 ? dimensions == 1 : dimensions == 2 && shape[1] == type.width;
  if (!right_width || H5Tequal(stored_type.id(), type_of(type.element)) <= 0) {
    throw Hdf5Error(name + " has the wrong type or shape");
  }
  hsize_t file_size = 0;
  checked(H5Fget_filesize(handle_.id(), &file_size), "measure the file");
  if (shape[0] > file_size / type.bytes()) {
    throw Hdf5Error(name + " claims more rows than the file can hold");
  }
  return {std::move(handle), name, type};
}

void Hdf5File::write_strings(const std::string& name, const std::vector<std::string>& strings) const {
  std::size_t length = 1;
  for (const std::string& text : strings) {
    length = std::max(length, text.size() + 1);
  }
  std::string padded;
  for (const std::string& text : strings) {
    padded.append(text).append(length - text.size(), '\0');
  }
  const std::string action = "write " + name;
  const Hdf5Handle type(H5Tcopy(H5T_C_S1), action);
  checked(H5Tset_size(type.id(), length), action);
  checked(H5Tset_cset(type.id(), H5T_CSET_UTF8), action);
  const Hdf5Handle dataset = new_dataset(handle_, name, type.id(), space_for(strings.size(), 1));
  checked(H5Dwrite(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()), action);
}

bool Hdf5File::has_attribute(const std::string& object, const std::string& name) const {
  return checked(H5Aexists_by_name(handle_.id(), object.c_str(), name.c_str(), H5P_DEFAULT),
                 "read the attributes of " + object) > 0;
}

void Hdf5File::set_count(const std::string& object, const std::string& name, std::uint64_t value) const {
  write_attribute(handle_, object, name, H5T_STD_U64LE, &value);
}

void Hdf5File::set_real(const std::string& object, const std::string& name, double value) const {
  write_attribute(handle_, object, name, H5T_IEEE_F64LE, &value);
}

std::uint64_t Hdf5File::count(const std::string& object, const std::string& name) const {
  return read_attribute<std::uint64_t>(handle_, object, name, H5T_STD_U64LE);
}

double Hdf5File::real(const std::string& object, const std::string& name) const {
  return read_attribute<double>(handle_, object, name, H5T_IEEE_F64LE);
}

void Hdf5File::close() {
  const herr_t status = H5Fclose(handle_.release());
  can_shut_down = can_shut_down && status >= 0;
  checked(status, "close the file");
}

}  // namespace scree
