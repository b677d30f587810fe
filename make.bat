@echo off
rem The Makefile's `run`, `check` and `test`, for Windows. Set PYTHON to choose a Python: `py -3.12`.
setlocal
cd /d "%~dp0"
if not defined PYTHON set PYTHON=py -3
if "%~1" == "run" goto run
if "%~1" == "check" goto check
if "%~1" == "test" goto test
echo Usage: make.bat run [EXAMPLE], make.bat check, or make.bat test [PYTEST OPTIONS]
exit /b 2

:run
call :install installed .[video]
if errorlevel 1 exit /b 1
set EXAMPLE=%2
if not defined EXAMPLE set EXAMPLE=edges
.venv\Scripts\kernelwire %EXAMPLE%
exit /b %errorlevel%

:check
call :install installed-dev .[dev]
if errorlevel 1 exit /b 1
.venv\Scripts\ruff check . || exit /b 1
.venv\Scripts\ruff format --check . || exit /b 1
.venv\Scripts\mypy --platform linux || exit /b 1
.venv\Scripts\lint-imports || exit /b 1
.venv\Scripts\python -m pytest -n auto --dist loadfile @tests/quick.txt
exit /b %errorlevel%

:test
call :install installed-dev .[dev]
if errorlevel 1 exit /b 1
.venv\Scripts\python -m pytest -n auto --dist loadfile %2 %3 %4 %5 %6 %7 %8 %9
exit /b %errorlevel%

rem A copy of pyproject.toml, named by the first argument, tells whether the install is current.
:install
fc /b pyproject.toml .venv\%1 >nul 2>nul
if %errorlevel% == 0 if exist .venv\%1 exit /b 0
if not exist .venv\Scripts\pip.exe %PYTHON% -m venv .venv
.venv\Scripts\pip install --quiet --disable-pip-version-check --editable %2
if errorlevel 1 exit /b 1
copy /y pyproject.toml .venv\%1 >nul
exit /b 0
