{{ kind }} user_combine({{ kind }} a, {{ kind }} b) {
{% for type, name, code in constants %}
    {{ type }} {{ name }} = {{ type }}({{ code }});
{% endfor %}
#line 1
    {{ body | trim }}
}
