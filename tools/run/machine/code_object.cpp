#include "run/machine/code_object.h"

#include <elf.h>

#include "run/machine/address_space.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

// From "Relocation Records" in LLVM's AMDGPU user guide.
constexpr u32 absolute_low = 1;
constexpr u32 absolute_high = 2;
constexpr u32 absolute_64 = 3;
constexpr u32 relative_64 = 13;

constexpr u64 max_image_bytes = u64{16} << 30;

/// It keeps the linker's signature, but has neither a compiler's nor line tables.
bool is_assembly(std::string_view elf) {
  const auto has = [&](std::string_view text) { return elf.rfind(text) != std::string_view::npos; };
  return !has("clang version") && !has(".debug_line") && has("Linker: ");
}

}  // namespace

void code_object::releaser::operator()(void* image) const { device_memory().release(image); }

template <class T>
T code_object::read(u64 offset) const {
  if (offset > elf_->size() || elf_->size() - offset < sizeof(T)) {
    throw bad_code_object("a truncated file");
  }
  return read_unaligned<T>(elf_->data() + offset);
}

template <class Entry, class Section>
std::vector<Entry> code_object::entries(const Section& section) const {
  std::vector<Entry> all;
  for (u64 offset = 0; offset + sizeof(Entry) <= section.sh_size; offset += sizeof(Entry)) {
    all.push_back(read<Entry>(section.sh_offset + offset));
  }
  return all;
}

code_object::code_object(std::shared_ptr<const std::string> elf, decoder& decoding,
                         const externals& defined)
    : elf_(std::move(elf)) {
  const auto header = read<Elf64_Ehdr>(0);
  if (!elf_->starts_with(ELFMAG) || header.e_machine != EM_AMDGPU || header.e_type != ET_DYN) {
    throw bad_code_object("a file that is not a linked AMD GPU code object");
  }
  load_segments(decoding);
  link(defined);
  const bool is_all_assembly = is_assembly(*elf_);
  for (auto& [name, entry] : symbols_) {
    if (std::string_view stem = name; strip_suffix(stem, ".kd")) {
      const auto descriptor = read_unaligned<kernel_descriptor>(
          image_at(entry.address - base(), sizeof(kernel_descriptor)));
      entry.as_kernel =
          kernel{.name = demangled(std::string(stem)),
                 .descriptor = descriptor,
                 .entry = entry.address + descriptor.entry_offset,
                 .bytes = symbols_.contains(stem) ? symbols_.find(stem)->second.size : 0,
                 .is_hips_own = stem.starts_with("__amd_rocclr_"),
                 .is_assembly = is_all_assembly,
                 .code = this};
    }
  }
}

u8* code_object::image_at(u64 offset, u64 size) const {
  if (offset > image_size_ || image_size_ - offset < size) {
    throw bad_code_object("a reference outside its segments");
  }
  return pointer_to(base() + offset);
}

void code_object::load_segments(decoder& decoding) {
  const auto header = read<Elf64_Ehdr>(0);
  std::vector<Elf64_Phdr> segments;
  for (u64 index = 0; index < header.e_phnum; ++index) {
    const auto segment = read<Elf64_Phdr>(header.e_phoff + index * header.e_phentsize);
    if (segment.p_type == PT_LOAD) {
      segments.push_back(segment);
      image_size_ = std::max(image_size_, segment.p_vaddr + segment.p_memsz);
    }
  }
  if (image_size_ != 0 && image_size_ <= max_image_bytes) {
    image_.reset(device_memory().allocate(image_size_, allocation::origin::code));
  }
  if (!image_) {
    throw bad_code_object(concat("segments of ", image_size_, " bytes"));
  }
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_filesz != 0) {
      u8* const to = image_at(segment.p_vaddr, segment.p_filesz);
      read<u8>(segment.p_offset);
      read<u8>(segment.p_offset + segment.p_filesz - 1);
      std::memcpy(to, elf_->data() + segment.p_offset, segment.p_filesz);
    }
  }
  program_ = std::make_unique<program>(decoding, base(), image_size_ / 4 * 4);
}

void code_object::link(const externals& defined) {
  const auto header = read<Elf64_Ehdr>(0);
  const auto section = [&](u64 index) {
    return read<Elf64_Shdr>(header.e_shoff + index * header.e_shentsize);
  };
  const auto name_of = [&](const Elf64_Shdr& table, const Elf64_Sym& entry) -> std::string {
    const u64 offset = section(table.sh_link).sh_offset + entry.st_name;
    read<char>(offset);
    return elf_->c_str() + offset;
  };
  const auto resolve = [&](const Elf64_Shdr& table, u64 index) {
    const auto entry = read<Elf64_Sym>(table.sh_offset + index * sizeof(Elf64_Sym));
    if (entry.st_shndx != SHN_UNDEF) {
      return base() + entry.st_value;
    }
    const auto found = defined.find(name_of(table, entry));
    if (found == defined.end()) {
      throw bad_code_object("the undefined symbol " + name_of(table, entry));
    }
    return found->second;
  };

  for (u64 index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type == SHT_DYNSYM) {
      for (const Elf64_Sym& entry : entries<Elf64_Sym>(table)) {
        if (entry.st_shndx != SHN_UNDEF) {
          const std::string name = name_of(table, entry);
          symbols_[name] = {
              .name = name, .address = base() + entry.st_value, .size = entry.st_size};
        }
      }
    } else if (table.sh_type == SHT_RELA && (table.sh_flags & SHF_ALLOC) != 0) {
      for (const Elf64_Rela& entry : entries<Elf64_Rela>(table)) {
        const u32 type = ELF64_R_TYPE(entry.r_info);
        const u64 value =
            entry.r_addend + (type == relative_64
                                  ? base()
                                  : resolve(section(table.sh_link), ELF64_R_SYM(entry.r_info)));
        if (type == relative_64 || type == absolute_64) {
          write_unaligned(image_at(entry.r_offset, 8), value);
        } else if (type == absolute_low || type == absolute_high) {
          write_unaligned(image_at(entry.r_offset, 4),
                          bit_field(value, type == absolute_high ? 32 : 0, 32));
        } else {
          throw bad_code_object(concat("a relocation of type ", type));
        }
      }
    }
  }
}

std::vector<source_frame> code_object::symbolize(const std::vector<u64>& offsets) {
  const std::scoped_lock lock(mutex_);
  return (symbolizer_ ? *symbolizer_ : symbolizer_.emplace(*elf_)).frames_at(offsets);
}

bool code_object::is_new_fault(const std::vector<u64>& stack, std::string_view kind) {
  const std::scoped_lock lock(mutex_);
  return faults_.emplace(stack, kind).second;
}

}  // namespace warp::detail::run
