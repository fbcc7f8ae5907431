// Prints the running totals of N numbers, in linear time.
#include <iostream>

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    long long n, total = 0;
    std::cin >> n;
    for (long long number; n-- && std::cin >> number;) std::cout << (total += number) << '\n';
}
