// Prints the running totals of N numbers. Its bug: they do not always fit 32 bits.
#include <iostream>

int main() {
    int n;
    std::cin >> n;
    unsigned total = 0;
    for (long long number; n-- && std::cin >> number;) std::cout << (total += number) << '\n';
}
