void main() {
    KW_EACH(i) result[i] = x[i] < knee ? knee + slope * (x[i] - knee) : x[i];
}
