// For Windows: `load-library SYMBOL DLL...` fails unless each DLL loads, has the symbol and unloads.

#include <stdio.h>
#include <windows.h>

int main(int count, char **arguments) {
    for (int index = 2; index < count; index++) {
        HMODULE library = LoadLibraryA(arguments[index]);
        if (!library || !GetProcAddress(library, arguments[1]) || !FreeLibrary(library)) {
            printf("Error %lu with %s\n", GetLastError(), arguments[index]);
            return 1;
        }
    }
    printf("  %d libraries load, and have %s\n", count - 2, arguments[1]);
    return count < 3;
}
