/* Moves resources to other registers, and lists the bindings of the result.
 *
 *   rebind in.dxil out.dxil Albedo=t20,space3 ...
 */
#include <dxil_capi.h>
#include <stdio.h>
#include <stdlib.h>

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = length < 0 ? NULL : malloc((size_t)length + 1);
    rewind(file);
    if (data) *size = fread(data, 1, (size_t)length, file);
    fclose(file);
    return data;
}

static bool write_file(const char *path, const dxil_shader *shader) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool written = fwrite(dxil_shader_data(shader), dxil_shader_size(shader), 1, file) == 1;
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fprintf(stderr, "usage: rebind IN OUT NAME=REGISTER...\n");
        return 2;
    }
    size_t size = 0;
    void *data = read_file(argv[1], &size);
    if (!data) {
        perror(argv[1]);
        return 2;
    }

    dxil_shader *shader = NULL;
    dxil_reflection *reflection = NULL;
    dxil_patches *patches = dxil_patches_new();
    dxil_status status = dxil_shader_open(data, size, &shader);
    free(data);
    for (int i = 3; i < argc && !status; i++) status = dxil_patches_bind(patches, argv[i]);
    if (!status) status = dxil_shader_patch(shader, patches, 0);
    if (!status) status = dxil_reflect(dxil_shader_data(shader), dxil_shader_size(shader), &reflection);

    int exit_code = 0;
    if (status) {
        fprintf(stderr, "error: %s\n", dxil_last_error());
        exit_code = 1;
    } else if (!write_file(argv[2], shader)) {
        perror(argv[2]);
        exit_code = 2;
    }
    for (size_t i = 0; i < dxil_reflection_binding_count(reflection); i++) {
        const dxil_binding *binding = dxil_reflection_binding(reflection, i);
        printf("%s: %c%u, space%u (%s)\n", binding->name, binding->letter,
               (unsigned)binding->number, (unsigned)binding->space, binding->kind);
    }

    dxil_reflection_free(reflection);
    dxil_patches_free(patches);
    dxil_shader_free(shader);
    return exit_code;
}
