// Replaces the first occurrence of some text in a shader's code, and strips its reflection.
//
//   edit_listing in.dxil out.dxil fmul fadd
#include <dxil_capi.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>

struct Free {
    void operator()(dxil_shader *shader) const { dxil_shader_free(shader); }
    void operator()(dxil_report *report) const { dxil_report_free(report); }
    void operator()(char *text) const { dxil_string_free(text); }
};

static void check(dxil_status status) {
    if (status != DXIL_STATUS_OK) throw std::runtime_error(dxil_last_error());
    if (*dxil_last_warnings()) std::cerr << "warning: " << dxil_last_warnings() << '\n';
}

// Calls a function whose last parameter receives a handle, and owns that.
template <class T, class Function, class... Arguments>
static std::unique_ptr<T, Free> make(Function function, Arguments... arguments) {
    T *handle = nullptr;
    check(function(arguments..., &handle));
    return std::unique_ptr<T, Free>(handle);
}

int main(int argc, char **argv) try {
    if (argc != 5) throw std::runtime_error("usage: edit_listing IN OUT OLD NEW");
    std::ifstream in(argv[1], std::ios::binary);
    if (!in) throw std::runtime_error("cannot read the input");
    const std::string file(std::istreambuf_iterator<char>(in), {}), old = argv[3];

    std::string listing = make<char>(dxil_disassemble, file.data(), file.size()).get();
    const size_t place = listing.find(old, listing.find("\ndefine "));
    if (place == std::string::npos) throw std::runtime_error("the code has no " + old);
    listing.replace(place, old.size(), argv[4]);

    auto base = make<dxil_shader>(dxil_shader_open, file.data(), file.size());
    auto shader = make<dxil_shader>(dxil_assemble, listing.data(), listing.size(), base.get(), 0u);
    check(dxil_shader_remove_part(shader.get(), "STAT"));
    for (size_t i = 0; const dxil_part *part = dxil_shader_part(shader.get(), i); i++)
        std::cout << part->code << ": " << part->size << " bytes\n";

    const auto *data = static_cast<const char *>(dxil_shader_data(shader.get()));
    const size_t size = dxil_shader_size(shader.get());
    auto report = make<dxil_report>(dxil_validate, data, size);
    for (size_t i = 0; const dxil_finding *finding = dxil_report_finding(report.get(), i); i++)
        std::cout << finding->rule << ": " << finding->message << '\n';
    if (dxil_report_is_valid(report.get()) && dxil_shader_is_signed(shader.get()))
        std::cout << "valid and signed\n";

    std::ofstream out(argv[2], std::ios::binary);
    if (!out.write(data, static_cast<std::streamsize>(size)).flush())
        throw std::runtime_error("cannot write the output");
} catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
