@echo off
rem Runs invoke in a private environment, which is made at first use.
setlocal
if not defined PYTHON set PYTHON=python
"%PYTHON%" "%~dp0bootstrap.py" invoke %*
exit /b %ERRORLEVEL%
